package report

import (
	"fmt"

	"toolhone/internal/report/doc"
	"toolhone/internal/result"
)

const badgeLabel = "tool use"

// badge is head's strict success over all of the run's scenarios and models. A part of the run gives no figure.
func badge(run *result.Run) (message, color string) {
	var sum, weight float64
	for _, s := range newView(run, true).entries {
		if s.Removed {
			continue
		}
		if !measured(s) {
			return notMeasured, "6b7280"
		}
		_, scenarios := coverage(s)
		sum += s.Summary.StrictSuccess * float64(max(scenarios, 1))
		weight += float64(max(scenarios, 1))
	}
	if weight == 0 || run.Verdict == result.Inconclusive {
		return notMeasured, "6b7280"
	}
	return whole(sum / weight), map[doc.Style]string{doc.Good: "1a7f37", doc.Warn: "9a6700", doc.Bad: "cf222e"}[rateStyle(sum/weight)]
}

// Badge is the run's score as a shields.io endpoint.
func Badge(run *result.Run) []byte {
	message, color := badge(run)
	return fmt.Appendf(nil, `{"schemaVersion": 1, "label": %q, "message": %q, "color": %q}`+"\n", badgeLabel, message, color)
}

// BadgeSVG is the same badge as an image, for a repository that serves it itself.
func BadgeSVG(run *result.Run) []byte {
	message, color := badge(run)
	const left = 58
	right := 20 + 7*len(message)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[2]s: %[3]s">
<title>%[2]s: %[3]s</title>
<clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="%[1]d" height="20" fill="#444d56"/><rect x="%[5]d" width="%[6]d" height="20" fill="#%[4]s"/></g>
<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><text x="%[7]d" y="14">%[2]s</text><text x="%[8]d" y="14">%[3]s</text></g>
</svg>
`, left+right, badgeLabel, message, color, left, right, left/2, left+right/2)
}
