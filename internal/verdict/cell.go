package verdict

// A cell is a [Cell] with its extra pairs.
type cell struct {
	Cell
	index int
	// base and head count planned and extra trials together.
	base, head  Count
	extra, lost int
	// logRatio is the log likelihood ratio of each of [oddsRatios] against no change.
	logRatio [len(oddsRatios)]float64
	// evidence and suspicion hold the cell's own factor under each of [bets] and [fears].
	evidence  [len(bets)]float64
	suspicion [len(fears)]float64
}

func newCell(index int, c Cell) cell {
	return cell{Cell: c, index: index, base: c.Base, head: c.Head}
}

func (c *cell) measured() bool {
	return Enough(c.Base.Trials, c.Planned) && Enough(c.Head.Trials, c.Planned)
}

// drop is how far head's rate lies below base's, over all trials.
func (c *cell) drop() float64 { return c.base.rate() - c.head.rate() }

// abandoned reports whether so many pairs were lost that asking again is pointless.
func (c *cell) abandoned() bool { return c.lost >= c.extra+4 }

func (c *cell) start() {
	c.logRatio = plannedRatios(c.Base, c.Head)
	c.refresh()
}

func (c *cell) observe(base, head bool) {
	c.extra++
	c.base.record(base)
	c.head.record(head)
	if base != head {
		for i, odds := range oddsRatios {
			c.logRatio[i] += pairRatio(odds, head)
		}
	}
	c.refresh()
}

func (c *cell) refresh() {
	c.evidence = evidenceOf(c.logRatio)
	c.suspicion = suspicionOf(c.base, c.head)
}

func (c *Count) record(passed bool) {
	c.Trials++
	if passed {
		c.Passed++
	}
}
