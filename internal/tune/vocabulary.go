package tune

import (
	"strings"
	"sync"
)

// wordLists tell ordinary English from a test's own values. The tool list's words are ordinary too.
type wordLists struct {
	// glue words carry no content. Conventions are values that belong to a trade, not to a test.
	glue, verbs, common, conventions map[string]bool
}

var vocabulary = sync.OnceValue(func() wordLists {
	set := func(texts ...string) map[string]bool {
		m := map[string]bool{}
		for _, text := range texts {
			for w := range strings.FieldsSeq(text) {
				m[w] = true
			}
		}
		return m
	}
	return wordLists{set(glueWords), set(verbWords), set(glueWords, verbWords, commonWords), set(conventionWords)}
})

// ordinary reports whether a word, or the word that it inflects, is common in descriptions.
func ordinary(key string) bool {
	for _, ending := range []string{"", "s", "es", "d", "ed", "ing", "ly"} {
		if stem, ok := strings.CutSuffix(key, ending); ok && (vocabulary().common[stem] || ending == "ing" && vocabulary().common[stem+"e"]) {
			return true
		}
	}
	return false
}

const glueWords = `a about after all also an and any are as at be been before both but by can could did do does don't each
for from had has have he her here him his how i i'm i've if in into is it its just may me might more must my no not now of off on
once one only or other our out over please she should so some such than that the their them then there these they this those to
too under up us very was we were what when where whether which while who whose why will with within without would yet you your`

const verbWords = `add append apply archive ask build calculate call cancel change check choose clear click close commit compare
compute convert copy count create delete describe display download edit execute export fetch filter find forget generate get
give import insert inspect install keep link list load look make mark merge modify move navigate open pass pin post print query
read record remember remove rename replace reset resolve restore retrieve return run save scrape search select send set show
sort stage start stop store submit switch sync tag take tell track unstage update upload use view want write`

const commonWords = `account action active address again already always amount answer anything argument array author available
back base between body book branch business case category child code column comment complete condition config configuration
contact content context current data database date day deadline default description detail diff different direct directory
document done draft due element else email empty end entire entity entry error event every everything exact example exist
fact false few field file first fix folder follow format found full function general given good graph group help high history
home hour id idea include index info information inside instead issue item key keyword kind know known label language large last
later latest least left length level like limit line local location log long low main many match matching meeting member memo
memory mention message metadata method minute mode month most much multiple name need never new newest next node normal note
nothing number object old oldest option order output owner page parameter parent part path pattern pending people person
personal phrase place plain plan previous price priority private product project public question range real reason recent
related relation relationship remote reply repo report repository request required result right root row same schema second see server
several short simple single size small something source specific state status step still string structure subject summary system
table target task team term test text thing three time title today todo tomorrow tool top topic total tree true two type unique user
value version way week whole word work year yesterday`

const conventionWords = `head origin true false null none asc desc select insert update delete create table from where join
e.g i.e and/or utf-8 utf8 iso iso-8601 8601 yyyy-mm-dd base64 sha1 sha256 json yaml csv html xml sql sqlite markdown git github
http https url uri api id ids utc english python javascript typescript linux windows macos unix node_modules snake_case camelcase
100 1000 1024 400 404 500`
