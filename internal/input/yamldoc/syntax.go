package yamldoc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAlias  = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	tabIndent     = regexp.MustCompile(`^ *\t`)
	conflictMark  = regexp.MustCompile(`^(<{7}|={7}|>{7})( |$)`)
	bareTemplate  = regexp.MustCompile(`^[^"'#]*\{\{`)
	flowVariable  = regexp.MustCompile(`[{\[,][^"']*\$\{\w`)
)

const unrenderedTemplate = "{{ }} here is a template that was never rendered; render it first, or quote it if it is text"

// strayAlias leaves out the name, which may be a password.
const strayAlias = "a value starts with *, which YAML takes for an alias, but no anchor above has its name; " +
	"put it in quotes if it is text"

// lineOfAlias finds what the parser does not say. An @ is as harmless as a * in comments and text, and an
// error with a line where a value starts.
func (c chunk) lineOfAlias(name string) int {
	marked := regexp.MustCompile(`\*(`+regexp.QuoteMeta(name)+`([^\w-]|$))`).ReplaceAllString(c.text, "@$1")
	match := parserMessage.FindStringSubmatch(fmt.Sprint(yaml.Unmarshal([]byte(marked), &yaml.Node{})))
	line, _ := strconv.Atoi(match[1])
	return max(line, 1)
}

func (c chunk) syntaxError(err error) error {
	if err == nil {
		return problem.InFile(c.at(1), "holds two documents with no --- between them")
	}
	match := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	line = max(line, 1)
	if strings.Contains(match[2], "max depth") {
		return tooDeep(c.at(line))
	}
	if alias := unknownAlias.FindStringSubmatch(match[2]); alias != nil {
		return problem.InFile(c.at(c.lineOfAlias(alias[1])), "%s", strayAlias)
	}
	looksLikeJSON := strings.IndexAny(strings.TrimSpace(c.text), "{/") == 0
	// The parser may name the line where the enclosing block began, so the cause is sought from there on.
	for i, text := range strings.Split(c.text, "\n") {
		switch {
		case conflictMark.MatchString(text):
			return problem.InFile(c.at(i+1), "holds an unresolved merge conflict")
		case strings.HasPrefix(text, "```"):
			return problem.InFile(c.at(i+1), "is a Markdown fence; remove it")
		case strings.HasPrefix(strings.TrimSpace(text), "// ") && looksLikeJSON:
			return problem.InFile(c.at(i+1), "is a // comment, which JSON does not have; remove it")
		case i+1 < line:
		case tabIndent.MatchString(text):
			return problem.InFile(c.at(i+1), "is indented with a tab; YAML takes only spaces")
		case bareTemplate.MatchString(text):
			return problem.InFile(c.at(i+1), "%s", unrenderedTemplate)
		case flowVariable.MatchString(text) && strings.Contains(match[2], "expected ','"):
			return problem.InFile(c.at(i+1), "a ${variable} inside { } or [ ] must be quoted")
		}
	}
	if strings.Contains(match[2], "expected alphabetic or numeric character") {
		return problem.InFile(c.at(line),
			"a value starts with * or &, which YAML takes for an alias or an anchor; put it in quotes")
	}
	return problem.InFile(c.at(line), "is not valid YAML: %s", match[2])
}
