package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"toolhone/internal/chat"
	"toolhone/internal/report/doc"
	"toolhone/internal/result"
	"toolhone/internal/score"
)

const notMeasured = string(result.Unmeasured)

// tenths is a rate in percent, with halves rounded up as a reader would.
func tenths(rate float64) float64 { return math.Round(rate*1000) / 10 }

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", tenths(rate)) }

// whole is a rate in whole percent. It says 0 or 100 only when that is exact.
func whole(rate float64) string {
	n := math.Round(rate * 100)
	if rate > 1e-9 && rate < 1-1e-9 {
		n = min(max(n, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", n)
}

func interval(i [2]float64) string {
	return fmt.Sprintf("%.0f–%.0f%%", math.Floor(tenths(i[0])), math.Ceil(tenths(i[1])))
}

// signed is a difference of rates, in points.
func signed(change float64) string {
	switch n := tenths(change); {
	case n > 0:
		return fmt.Sprintf("+%.1f", n)
	case n < 0:
		return fmt.Sprintf("−%.1f", -n)
	}
	return "0.0"
}

func points(change float64, i [2]float64) string {
	return fmt.Sprintf("%s points, 95%% interval %s to %s", signed(change), signed(i[0]), signed(i[1]))
}

func shift(before, after score.Summary) string {
	return percent(before.StrictSuccess) + " → " + percent(after.StrictSuccess)
}

func tally(s score.Summary) string {
	if s.Trials == 0 {
		return notMeasured
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Trials)
}

// tallies is a scenario's count on base, if it has one, and on head.
func tallies(sc *result.Scenario) string {
	if sc.Base == nil {
		return tally(sc.Head.Summary)
	}
	return tally(sc.Base.Summary) + " → " + tally(sc.Head.Summary)
}

func status(s result.Status) doc.Text {
	switch s {
	case result.Broke:
		return doc.Bad.Of(string(s))
	case result.Unconfirmed, result.Unmeasured:
		return doc.Warn.Of(string(s))
	case result.Improved:
		return doc.Good.Of(string(s))
	}
	return doc.T(string(s))
}

// movement is such as "broke: 15/15 → 1/15".
func movement(sc *result.Scenario) doc.Text {
	if sc.Status == "" {
		return doc.T(tallies(sc))
	}
	word := status(sc.Status)
	word[0].Text += ":"
	return doc.T(word, " ", tallies(sc))
}

// count is such as "1 trial" or "1,200 trials".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return thousands(n) + " " + noun
}

func thousands(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// code sets a name in code. No name is long unless it is meant to flood a report.
func code(name string) doc.Text { return doc.Code.Of(doc.Clip(name, 120)) }

// some joins up to limit texts and counts the rest.
func some(texts []doc.Text, limit int) doc.Text {
	if len(texts) <= limit {
		return doc.Join(texts, ", ")
	}
	return doc.T(doc.Join(texts[:limit], ", "), " and ", len(texts)-limit, " more")
}

// names lists names in code, all of them unless the view is brief.
func (v *view) names(names []string) doc.Text {
	var texts []doc.Text
	for _, name := range names {
		texts = append(texts, code(name))
	}
	if v.brief {
		return some(texts, 6)
	}
	return doc.Join(texts, ", ")
}

// sentence ends text with a full stop, unless it has one.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.HasSuffix(text, "…") || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return strings.TrimSuffix(text, ":") + "."
}

// cost never shows an unknown price as nothing.
func cost(u chat.Usage) string {
	amount := fmt.Sprintf("$%.2f", u.CostUSD)
	if u.CostUSD > 0 && u.CostUSD < 0.01 {
		amount = fmt.Sprintf("$%.4f", max(u.CostUSD, 0.0001))
	}
	switch {
	case u.Unpriced && u.CostUSD == 0:
		return "unknown"
	case u.Unpriced:
		return "at least " + amount
	}
	return amount
}
