package report

import (
	"encoding/xml"
	"io"
	"strings"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for the verdict and one for each scenario on each model.
// In a comparison a scenario fails only if it broke, so that noise never turns a CI system red.
// With no base, it fails if most of its trials did.
func JUnit(w io.Writer, run *result.Run) error {
	v := newView(run, true)
	all := junitRun{junitCounts: junitCounts{Name: "toolhone"}}
	all.add("toolhone", []junitCase{v.verdictCase()})
	for _, s := range v.entries {
		name := fullName(s).String()
		var cases []junitCase
		for i := range s.Scenarios {
			c := v.scenarioCase(&s.Scenarios[i])
			c.Class, c.File = name, doc.Line(s.File)
			cases = append(cases, c)
		}
		all.add(name, cases)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	enc := xml.NewEncoder(w)
	enc.Indent("", "  ")
	if err := enc.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (r *junitRun) add(name string, cases []junitCase) {
	s := junitSuite{junitCounts{Name: name}, cases}
	for _, c := range cases {
		s.count(c)
		r.count(c)
	}
	r.Suites = append(r.Suites, s)
}

func (n *junitCounts) count(c junitCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func (v *view) verdictCase() junitCase {
	_, detail := v.reason()
	message := &junitMessage{v.headline().String(), doc.Lines(detail)}
	c := junitCase{Name: "verdict", Class: "toolhone", Output: doc.Join(append([]doc.Text{v.headline()}, v.caveats()...), " ").String()}
	switch {
	case v.Verdict == result.Pass && v.anyMeasured():
	case v.Verdict == result.Pass, v.ReportOnly:
		c.Skipped = message
	case v.Verdict == result.Regression:
		c.Failure = message
	default:
		c.Error = message
	}
	return c
}

func (v *view) scenarioCase(sc *result.Scenario) junitCase {
	sum := sc.Head.Summary
	summary := doc.Join([]doc.Text{doc.T(string(sc.Edit)), movement(sc)}, ", ")
	if sc.Edit == result.Deleted {
		summary = doc.T(string(sc.Edit))
	}
	if sc.Former != nil {
		summary = doc.T(summary, "; former version ", movement(sc.Former))
	}
	c := junitCase{Name: doc.Line(sc.ID), Output: summary.String()}
	message := &junitMessage{Message: c.Output}
	switch failed := sc.Edit == "" && sc.Status == result.Broke || !v.compares() && 2*sum.Passed < sum.Trials; {
	case sum.Trials == 0, sc.Status == result.Unmeasured, failed && v.ReportOnly:
		c.Skipped = message
	case failed:
		var lines []string
		for _, line := range v.evidence(sc) {
			lines = append(lines, line.String())
		}
		c.Failure, message.Text = message, strings.Join(lines, "\n")
	}
	return c
}
