package saved

import (
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/toolset"
)

// rescore works every figure out again from the calls. The verdict and statuses stay,
// since they depend on the order in which the extra trials were drawn.
func rescore(run *result.Run) {
	for i := range run.Suites {
		s := &run.Suites[i]
		baseTools := s.Tools
		if len(s.BaseTools.Tools) > 0 {
			baseTools = s.BaseTools
		}
		for k := range s.Scenarios {
			for sc := &s.Scenarios[k]; sc != nil; sc = sc.Former {
				judge(&sc.Head, sc.Definition, s.Tools)
				judge(sc.Base, sc.Definition, baseTools)
			}
		}
		var status result.Status
		if s.Comparison != nil {
			status = s.Comparison.Status
		}
		s.Tally(status)
		if s.Tuning != nil && s.Tuning.Confirmation != nil {
			c := s.Tuning.Confirmation
			for k := range c.Scenarios {
				p := &c.Scenarios[k]
				judge(&p.Before, p.Definition, s.Tools)
				judge(&p.After, p.Definition, s.Tools)
			}
			c.Tally()
		}
	}
}

func judge(s *result.Sample, sc suite.Scenario, tools toolset.Set) {
	if s == nil {
		return
	}
	for _, trials := range [][]score.Trial{s.Trials, s.Extra} {
		for i := range trials {
			trials[i].Score = score.Judge(sc, trials[i].Calls, tools)
		}
	}
}
