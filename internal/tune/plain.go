package tune

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"toolhone/internal/score"
	"toolhone/internal/toolset"
)

// maxPlainLines limits the sentences that the plain candidate adds to one description.
const maxPlainLines = 2

// plain builds a candidate from the diagnosis alone: one stock sentence for each fault.
func (s *search) plain() toolset.File {
	file := toolset.File{Overrides: toolset.Overrides{}, Reasons: toolset.Overrides{}}
	lines := map[toolset.Target]int{}
	for _, f := range s.diagnose(s.base, s.cells) {
		at, line := s.remedy(f)
		text, ok := s.in.Tools.Text(at)
		if lines[at] > 0 {
			text = file.Overrides[at]
		}
		if !ok || line == "" || lines[at] == maxPlainLines || strings.Contains(text, line) {
			continue
		}
		if lines[at]++; lines[at] == 1 {
			file.Reasons[at] = "With the old text the agent " + f.Text + "."
		}
		switch {
		case f.Kind != score.Deprecated:
			line = join(text, line)
		case lostWarning(text, line, true) != "":
			line = join(line, text)
		default:
			lines[at] = maxPlainLines
		}
		file.Overrides[at] = line
	}
	return file
}

// remedy returns the sentence for a fault and its place, or no sentence if wording alone has no stock answer.
func (s *search) remedy(f score.Finding) (toolset.Target, string) {
	called, expected := toolset.Target{Tool: f.Called}, toolset.Target{Tool: f.Expected}
	tool, _ := s.in.Tools.Tool(f.Expected)
	_, known := s.in.Tools.Tool(f.Called)
	switch {
	case f.Kind == score.Unwanted:
		return called, "Call it only when the request needs it."
	case f.Expected == "":
	case f.Kind == score.Deprecated:
		return called, fmt.Sprintf("Deprecated: use %s.", s.successor(f))
	case f.Kind == score.WrongTool:
		if aim := purpose(tool); aim != "" {
			return called, fmt.Sprintf("To %s, use %s instead.", aim, f.Expected)
		}
		return called, fmt.Sprintf("For %s, use %s instead.", topic(tool), f.Expected)
	case f.Kind == score.ExtraBefore && known:
		return expected, fmt.Sprintf("Call it directly; there is no need to call %s first.", f.Called)
	case f.Kind == score.ExtraAfter && known:
		return expected, fmt.Sprintf("There is no need to call %s afterwards.", f.Called)
	case f.Kind == score.Repeated:
		return expected, "One call is enough."
	case f.Kind == score.NoCall:
		if aim := purpose(tool); aim != "" {
			return expected, fmt.Sprintf("Use it whenever the user wants to %s.", aim)
		}
		return expected, fmt.Sprintf("Use it for all %s.", topic(tool))
	case f.Kind == score.WrongArg || f.Kind == score.RefusedArg:
		p, _ := tool.Param(f.Param)
		if values := gjson.Get(p.Schema, "enum").Array(); len(values) > 0 && len(values) <= 8 {
			var choices []string
			for _, v := range values {
				choices = append(choices, v.Raw)
			}
			return toolset.Target{Tool: f.Expected, Param: f.Param}, "Exactly one of " + strings.Join(choices, ", ") + "."
		}
	}
	return expected, ""
}

// successor is the tool that a deprecated one already points to, or else the one that it was called in place of.
func (s *search) successor(f score.Finding) string {
	old, _ := s.in.Tools.Tool(f.Called)
	for _, w := range words(old.Description) {
		// A name that is one plain word, such as "find", may be no more than that word.
		if _, ok := s.in.Tools.Tool(w.text); ok && w.text != f.Called && (len(nameParts(w.text)) > 1 || w.code) {
			return w.text
		}
	}
	return f.Expected
}

// purpose says what a tool is for, to follow "to": the start of its description if that is a short
// phrase led by a verb, or else its name from the first verb on. It is empty if neither has one.
func purpose(t toolset.Tool) string {
	clause, _, _ := strings.Cut(strings.Join(strings.Fields(t.Description), " "), ". ")
	first, rest, _ := strings.Cut(strings.TrimRight(clause, "."), " ")
	first = strings.ToLower(first)
	for _, verb := range []string{first, strings.TrimSuffix(first, "s"), strings.TrimSuffix(first, "es")} {
		if vocabulary().verbs[verb] && rest != "" && len(rest) <= 70 && !strings.ContainsAny(rest, ",;:(") {
			return verb + " " + rest
		}
	}
	parts := nameParts(t.Name)
	for i, part := range parts {
		if vocabulary().verbs[part] && i < len(parts)-1 {
			return strings.Join(parts[i:], " ")
		}
	}
	return ""
}

// topic stands in for a purpose, as in "weather forecast requests".
func topic(t toolset.Tool) string { return strings.Join(nameParts(t.Name), " ") + " requests" }

// join puts two pieces of text together as sentences.
func join(a, b string) string {
	a = strings.TrimRightFunc(a, unicode.IsSpace)
	if a != "" && !strings.ContainsAny(a[len(a)-1:], ".!?") {
		a += "."
	}
	return strings.TrimSpace(a + " " + b)
}
