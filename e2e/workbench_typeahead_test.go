package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Each burst is sent as soon as the terminal is raw, and ends by saving and quitting.
func TestWorkbenchKeysTypedAhead(t *testing.T) {
	t.Parallel()
	const wide, towns = "name,month1,month2\n栏目,5,7\n", "id,town\n1,北京\n2,上海\n3,上海\n"
	for name, c := range map[string]struct{ input, keys, want string }{
		"a proposal":            {wide, "aunpivot\r\r", "name,month,count\n栏目,1,5\n栏目,2,7\n"},
		"enter as a line feed":  {wide, "aunpivot\n\n", "name,month,count\n栏目,1,5\n栏目,2,7\n"},
		"a step on a step":      {towns, "aunpivot\r\ragroup\r\r", "key,values\nid,\"1,2,3\"\ntown,\"北京,上海,上海\"\n"},
		"one-key steps":         {wide, "--", "month2\n7\n"},
		"esc joined to a key":   {wide, "a\x1b-", "month1,month2\n5,7\n"},
		"a search":              {towns, "/上海\r=", "id,town\n2,上海\n3,上海\n"},
		"a profile":             {towns, "lij\r", "id,town\n1,北京\n"},
		"the last row":          {"n\n" + strings.Repeat("1\n", 300_000) + "2\n", "G=", "n\n2\n"},
		"an offer of encodings": {"a,b\n1,\xb1\xb1\xbe\xa9\n", "\r-", "b\n北京\n"},
		"a task":                {"town\n北京\n北京\n北京 \n", "m\r", "town\n北京\n北京\n北京\n"},
		"a join's keys":         {"id\n2\n", "ajoin\r\rtowns.csv\r\r", "id,town\n2,上海\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := folderWith(t, "in.csv", c.input, "towns.csv", towns)
			s := openScreen(t, folder, "in.csv")
			s.until("its first bytes", func(string) bool { return s.sent() != "" })
			if status := s.press(c.keys, ctrlS, enter, "q").exits(); status != 0 {
				t.Fatalf("exit status %d", status)
			}
			expectRows(t, replay(t, folder, nil, "in.yaml"), c.want)
		})
	}
}

func TestWorkbenchKeysStraightAfterARestore(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b,c\n1,2,3\n")
	openScreen(t, folder, "in.csv").shows("3 columns").press("-").shows("2 columns").autosaves("drop").dies(syscall.SIGKILL)
	openScreen(t, folder, "in.csv").shows("Restore them?").press("y-").showsRows("c\n3\n")
}

func TestWorkbenchKeysBehindAWrite(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "a,b\n1,2\n")
	openScreen(t, folder, "in.csv").shows("2 columns").press("-w", enter, ctrlS, enter).shows("decant run in.yaml")
	expectRows(t, readFile(t, folder, "in-out.csv"), "b\n2\n")
}

func TestWorkbenchASlowPipeShowsWhatHasCome(t *testing.T) {
	t.Parallel()
	s, pipe := openOnPipe(t, t.TempDir())
	send(t, pipe, "id,town\n1,北京\n2,上")
	s.shows("1 北京", "from the first rows").lacks("上").press("-").shows("Drop id", "北京")
	send(t, pipe, "海\n")
	_ = pipe.Close()
	s.showsRows("town\n北京\n上海\n")
}

func TestWorkbenchEscapeDropsKeysThatWait(t *testing.T) {
	t.Parallel()
	s, pipe := openOnPipe(t, t.TempDir())
	s.shows("working").press("--").shows("esc drops 2 waiting keys").press(escape).lacks("waiting")
	send(t, pipe, "a,b\n1,2\n")
	_ = pipe.Close()
	s.showsRows("a,b\n1,2\n")
}

func TestWorkbenchDemoWithoutAHome(t *testing.T) {
	t.Parallel()
	command := exec.Command(binary, "demo")
	command.Dir = folderWith(t, "file", "")
	command.Env = append(environment(command.Dir), "HOME="+filepath.Join(command.Dir, "file"))
	startScreen(t, command, 80, 24).shows("Wide to long").press("wide", enter, "-").shows("72 rows × 3 columns")
}
