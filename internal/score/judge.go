package score

import (
	"slices"

	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// An attempt is the calls of one trial beside what was asked for.
type attempt struct {
	suite.Scenario
	calls []Call
	tools toolset.Set
}

// Judge scores a trial's calls. The tools supply schema defaults, and may be empty.
// A forbidden call counts as extra, and a wrong order as a miss.
func Judge(sc suite.Scenario, calls []Call, tools toolset.Set) Score {
	if len(sc.Expect) == 0 {
		quiet := len(calls) == 0
		return Score{Hit: quiet, ArgsCorrect: quiet, Extra: !quiet, Strict: quiet}
	}
	a := attempt{sc, calls, tools}
	s := Score{Hit: complete(a.pair(a.named)), Extra: a.spare() < 0 || a.forbidden()}
	s.ArgsCorrect = s.Hit && complete(a.pair(a.correct))
	s.Strict = s.ArgsCorrect && !s.Extra && !a.faulted()
	return s
}

// Decided reports whether no further call could change any of the four measures.
func Decided(sc suite.Scenario, calls []Call, tools toolset.Set) bool {
	s := Judge(sc, calls, tools)
	return s.Extra && (s.ArgsCorrect || len(sc.Expect) == 0)
}

// Failed reports whether no further call could make the trial a strict success.
func Failed(sc suite.Scenario, calls []Call, tools toolset.Set) bool {
	if len(sc.Expect) == 0 {
		return len(calls) > 0
	}
	a := attempt{sc, calls, tools}
	if a.forbidden() || a.faulted() {
		return true
	}
	// An expected call that a helper can answer costs nothing, so it is never short of room.
	a.Expect = slices.DeleteFunc(slices.Clone(a.Expect), func(e suite.Expect) bool {
		return slices.ContainsFunc(e.Tools, a.helper)
	})
	needed := 0
	for _, call := range a.pair(a.correct) {
		if call == none {
			needed++
		}
	}
	return needed > a.spare()
}

func (a attempt) pair(fits func(want, call int) bool) []int {
	if a.Ordered {
		return pairInOrder(len(a.Expect), len(a.calls), fits)
	}
	return pair(len(a.Expect), len(a.calls), fits)
}

func (a attempt) named(want, call int) bool {
	return slices.Contains(a.Expect[want].Tools, a.calls[call].Name)
}

func (a attempt) correct(want, call int) bool {
	c := a.calls[call]
	if !a.named(want, call) || c.Malformed != "" || c.Fault != "" || c.IsError && !a.AllowError {
		return false
	}
	_, wrong := mismatch(a.Expect[want].Args, c, a.tools)
	return !wrong
}

func (a attempt) helper(tool string) bool { return slices.Contains(a.Helpers, tool) }

// spare is how many more calls the scenario allows. Below zero there are too many.
func (a attempt) spare() int {
	n := a.MaxCalls
	for _, c := range a.calls {
		if !a.helper(c.Name) {
			n--
		}
	}
	return n
}

func (a attempt) forbidden() bool {
	return slices.ContainsFunc(a.calls, func(c Call) bool { return slices.Contains(a.Forbidden, c.Name) })
}

func (a attempt) faulted() bool {
	return slices.ContainsFunc(a.calls, func(c Call) bool { return c.Fault != "" })
}
