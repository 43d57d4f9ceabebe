package host

import (
	"regexp"
	"strings"
)

// ShellWord quotes text, where it needs that, for a command that a person will run.
func ShellWord(text string) string {
	if plain, _ := regexp.MatchString(`^[\w./+-]+$`, text); plain {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
