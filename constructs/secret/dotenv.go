package secret

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// assignment is one key of a .env file, and its value.
type assignment struct{ key, value string }

var (
	opening = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=`)
	// A quoted value may span lines, and only a comment may follow it.
	quoted  = regexp.MustCompile(`^[ \t]*(?:"((?:[^"\\]|\\(?s:.))*)"|'([^']*)')[ \t]*(?:#.*)?(?:\n|$)`)
	comment = regexp.MustCompile(`[ \t]#.*`)
	escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\\`, `\`, `\$`, "$")
)

// parseEnv returns a .env file's assignments in order. Its errors never quote a value. The usual libraries expand
// $NAME, which would change passwords, and let a repeated key pass in silence.
func parseEnv(name, text string) ([]assignment, error) {
	var assignments []assignment
	var problems problem.List
	firstLine := map[string]int{}
	for lineNumber := 1; text != ""; {
		position := problem.Position{File: name, Line: lineNumber}
		line, _, _ := strings.Cut(text, "\n")
		length := min(len(line)+1, len(text))
		match := opening.FindStringSubmatch(line)
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || trimmed[0] == '#':
		case match == nil:
			problems.At(position, "is not KEY=value; a value of several lines needs quotes")
		default:
			key, rest := match[1], line[len(match[0]):]
			value := strings.TrimSpace(comment.ReplaceAllString(rest, ""))
			if start := strings.TrimSpace(rest); strings.HasPrefix(start, `"`) || strings.HasPrefix(start, "'") {
				if whole := quoted.FindStringSubmatch(text[len(match[0]):]); whole != nil {
					value = escapes.Replace(whole[1]) + whole[2]
					length = len(match[0]) + len(whole[0])
				} else {
					problems.At(position, "the quote that opens the value of %s is not closed, or text follows it", key)
				}
			}
			switch {
			case firstLine[key] != 0:
				problems.At(position, "%s is already set on line %d", key, firstLine[key])
			case key == "sops_mac":
				problems.At(position, "is still encrypted with SOPS; give it as sopsFile")
			}
			firstLine[key] = lineNumber
			assignments = append(assignments, assignment{key, value})
		}
		lineNumber += strings.Count(text[:length], "\n")
		text = text[length:]
	}
	if problems != nil {
		return nil, problems
	}
	return assignments, nil
}
