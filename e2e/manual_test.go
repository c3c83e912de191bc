package e2e

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"decant/sessions/recipe"
)

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("there is no manual: ", err)
	}
	return append(pages, "../README.md")
}

func blocks(page, language string) (texts []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		texts = append(texts, match[1])
	}
	return texts
}

// In a console block, each line that starts with $ is run in the examples' folder, and gives the lines below it.
// `$ cat NAME` makes that file first, unless an earlier command has written it. $API is the address of manualAPI.
func TestDocumentedCommandsGiveTheirOutput(t *testing.T) {
	t.Parallel()
	api, ran := manualAPI(t), 0
	for _, page := range manualPages(t) {
		folder := examplesFolder(t)
		for _, block := range blocks(readFile(t, page), "console") {
			for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(block, -1)[1:] {
				line, want, _ := strings.Cut(exchange, "\n")
				if name, shows := strings.CutPrefix(line, "cat "); shows && !strings.ContainsAny(name, " *") {
					provide(t, filepath.Join(folder, name), want)
				}
				command := exec.Command("sh", "-c", line)
				command.Dir, command.Env = folder, append(environment(folder), api...)
				if got, _ := command.CombinedOutput(); string(got) != want { // a command may be shown failing
					t.Errorf("%s: %s gave\n%s", page, line, got)
				}
				ran++
			}
		}
	}
	if ran == 0 {
		t.Error("the manual shows no command")
	}
}

// provide writes a file unless it is there.
func provide(t *testing.T, path, text string) {
	if _, err := os.Stat(path); err == nil {
		return
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestDocumentedRecipesLoad(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		for _, text := range blocks(readFile(t, page), "yaml") {
			if strings.HasPrefix(text, "- ") {
				text = "steps:\n" + text
			}
			for _, line := range []string{"source: {file: in.csv}", "version: 1"} { // a page may show only a part
				if field, _, _ := strings.Cut(line, " "); !strings.Contains("\n"+text, "\n"+field) {
					text = line + "\n" + text
				}
			}
			if _, err := recipe.Parse([]byte(text), page); err != nil && !strings.Contains(text, "\nconnections:") {
				t.Errorf("%v\n%s", err, text)
			}
		}
	}
}

// anchors returns what a link may name of a page's headings.
func anchors(page string) (names []string) {
	signs := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(signs.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	links := regexp.MustCompile(`\]\(([\w./-]+\.(?:md|png))?(?:#([^)]+))?\)`)
	for _, page := range append(manualPages(t), "../CHANGELOG.md") {
		for _, link := range links.FindAllStringSubmatch(readFile(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			text, err := os.ReadFile(target)
			if err != nil || anchor != "" && !slices.Contains(anchors(string(text)), anchor) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
