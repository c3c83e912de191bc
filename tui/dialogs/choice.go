package dialogs

import (
	"slices"
	"strings"

	"decant/tui/theme"
)

// Choice is the tables or the sheets that a File offers.
type Choice struct {
	Title string
	// Field is the source's field that takes the choice.
	Field   string
	Options []string
	// Several says that options can be ticked.
	Several bool
	Ticked  []string

	at, top, height int
	typed           string // The letters typed since the last other key.
}

// Current returns the option under the cursor.
func (c *Choice) Current() string { return c.Options[c.at] }

// Chosen returns the ticked options in their order, or else the one under the cursor.
func (c *Choice) Chosen() []string {
	chosen := slices.DeleteFunc(slices.Clone(c.Options), func(option string) bool { return !slices.Contains(c.Ticked, option) })
	if len(chosen) == 0 {
		return []string{c.Current()}
	}
	return chosen
}

// Move moves the cursor by some options.
func (c *Choice) Move(by int) { c.at, c.typed = clamp(c.at+by, len(c.Options)), "" }

// Seek moves the cursor to the first option that holds the letters typed so far, or else the latest of them.
func (c *Choice) Seek(letters string) {
	for _, typed := range []string{c.typed + letters, letters} {
		holds := func(option string) bool { return strings.Contains(strings.ToLower(option), strings.ToLower(typed)) }
		if at := slices.IndexFunc(c.Options, holds); at >= 0 {
			c.at, c.typed = at, typed
			return
		}
	}
}

// Toggle ticks or clears the option under the cursor, and moves on.
func (c *Choice) Toggle() {
	if at := slices.Index(c.Ticked, c.Current()); at >= 0 {
		c.Ticked = slices.Delete(c.Ticked, at, at+1)
	} else {
		c.Ticked = append(c.Ticked, c.Current())
	}
	c.Move(1)
}

// ToggleAll ticks every option, or clears them if all are ticked.
func (c *Choice) ToggleAll() {
	if len(c.Ticked) == len(c.Options) {
		c.Ticked = nil
	} else {
		c.Ticked = slices.Clone(c.Options)
	}
}

func (c *Choice) layout(height int) {
	c.height = min(max(height, 1), len(c.Options))
	c.top = theme.Window(c.top, c.at, len(c.Options), c.height)
}

func (c *Choice) view(width int) (lines []string) {
	for i, option := range c.Options[c.top : c.top+c.height] {
		lead, style := "  ", theme.Plain
		if c.top+i == c.at {
			lead, style = "› ", theme.Selected
		}
		if slices.Contains(c.Ticked, option) {
			lead += "[x] "
		} else if c.Several {
			lead += "[ ] "
		}
		lines = append(lines, lead+style.Render(theme.Clip(option, width-theme.Width(lead)-2)))
	}
	if c.top+c.height < len(c.Options) {
		lines[c.height-1] = theme.Spread(lines[c.height-1], theme.Faint.Render("↓"), width)
	}
	return lines
}
