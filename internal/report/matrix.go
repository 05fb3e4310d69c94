package report

import (
	"cmp"
	"slices"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/suite"
)

// maxMatrixRows keeps the matrix of a very large suite readable.
const maxMatrixRows = 30

// A confusion counts, for the trials that expected the same tools, how many called each tool. "" is no tool.
type confusion struct {
	expected string
	trials   int
	called   map[string]int
	// stray counts only the calls that their scenario did not ask for or allow.
	stray  map[string]int
	strays int
}

// confusions sums head's planned trials. Extra ones would weigh suspects more than the rest.
func confusions(s *result.Suite) []*confusion {
	var rows []*confusion
	byName := map[string]*confusion{}
	for _, sc := range s.Scenarios {
		name, wanted := wantedTools(sc.Definition)
		for _, t := range sc.Head.Trials {
			row := byName[name]
			if row == nil {
				row = &confusion{expected: name, called: map[string]int{}, stray: map[string]int{}}
				byName[name], rows = row, append(rows, row)
			}
			row.trials++
			var tools []string
			for _, c := range t.Calls {
				tools = append(tools, cmp.Or(c.Name, "?"))
			}
			if slices.Sort(tools); len(tools) == 0 {
				tools = []string{""}
			}
			for _, tool := range slices.Compact(tools) {
				if row.called[tool]++; !slices.Contains(wanted, tool) {
					row.stray[tool]++
					row.strays++
				}
			}
		}
	}
	return rows
}

// wantedTools names what a scenario expects, and lists every tool that it allows.
func wantedTools(def suite.Scenario) (name string, allowed []string) {
	var calls []string
	for _, e := range def.Expect {
		calls, allowed = append(calls, strings.Join(e.Tools, " or ")), append(allowed, e.Tools...)
	}
	if len(calls) == 0 {
		allowed = []string{""}
	}
	return strings.Join(calls, " + "), append(allowed, def.Helpers...)
}

// matrixColumns puts the wanted tools first, in the order of the rows, so that right calls form a diagonal.
func matrixColumns(rows []*confusion) []string {
	var wanted, others []string
	for _, row := range rows {
		var own []string
		for tool, n := range row.called {
			if n > row.stray[tool] || tool == row.expected {
				own = append(own, tool)
			} else {
				others = append(others, tool)
			}
		}
		if slices.Sort(own); len(own) == 0 && !strings.Contains(row.expected, " ") {
			own = []string{row.expected} // never called, which its empty cell shows
		}
		wanted = append(wanted, own...)
	}
	slices.Sort(others)
	var columns []string
	for _, tool := range append(wanted, others...) {
		if !slices.Contains(columns, tool) {
			columns = append(columns, tool)
		}
	}
	return columns
}

func (p *page) matrix(s *result.Suite) {
	rows := confusions(s)
	if len(rows) == 0 {
		return
	}
	note := "Each cell counts the trials in which the tool was called. Red cells are calls that the scenario did not ask for."
	if len(rows) > maxMatrixRows {
		slices.SortStableFunc(rows, func(a, b *confusion) int { return cmp.Compare(b.strays, a.strays) })
		note += doc.T(" These are the ", maxMatrixRows, " rows of ", len(rows), " with the most such calls.").String()
		rows = rows[:maxMatrixRows]
	}
	label := func(tool string) string {
		if tool == "" {
			return doc.Faint.Of("no tool").HTML()
		}
		return code(doc.Clip(tool, 48)).HTML()
	}
	p.printf("<section><h2>%s</h2>\n", doc.T("Expected against called", p.where(s)).HTML())
	p.blocks(doc.Faint.Of(note))
	p.printf(`<div class="scroll"><table class="matrix"><tr><th>Expected ↓ Called →</th>`)
	columns := matrixColumns(rows)
	for _, tool := range columns {
		p.printf("<th><div>%s</div></th>", label(tool))
	}
	p.printf("<th><div>trials</div></th></tr>\n")
	for _, row := range rows {
		p.printf("<tr><th>%s</th>", label(row.expected))
		for _, tool := range columns {
			n, class := row.called[tool], "wanted"
			if row.stray[tool] > 0 {
				class = "stray"
			}
			if n == 0 {
				p.printf("<td></td>")
			} else {
				p.printf(`<td class="%s" style="--share:%d%%">%d</td>`, class, 12+40*n/row.trials, n)
			}
		}
		p.printf("<th>%d</th></tr>\n", row.trials)
	}
	p.printf("</table></div></section>\n")
}
