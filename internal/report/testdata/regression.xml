<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="toolhone" tests="6" failures="2" errors="0" skipped="0">
  <testsuite name="toolhone" tests="1" failures="1" errors="0" skipped="0">
    <testcase name="verdict" classname="toolhone">
      <failure message="Regression: find-by-word broke: 15/15 → 1/15. With 3 suggested changes, strict success is 84.0%."></failure>
      <system-out>Regression: find-by-word broke: 15/15 → 1/15. With 3 suggested changes, strict success is 84.0%.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="notes on acme:small" tests="5" failures="1" errors="0" skipped="0">
    <testcase name="find-by-word" classname="notes on acme:small" file="scenarios/notes.yaml">
      <failure message="broke: 15/15 → 1/15">prompt: “Which of my notes mention the dentist?”&#xA;expected: find_notes {&#34;query&#34;:&#34;dentist&#34;}&#xA;called: list_notes (14 of 15 trials)</failure>
      <system-out>broke: 15/15 → 1/15</system-out>
    </testcase>
    <testcase name="read-one" classname="notes on acme:small" file="scenarios/notes.yaml">
      <system-out>within noise: 5/5 → 4/5</system-out>
    </testcase>
    <testcase name="add-note" classname="notes on acme:small" file="scenarios/notes.yaml">
      <system-out>same: 1/5 → 1/5</system-out>
    </testcase>
    <testcase name="tag-note" classname="notes on acme:small" file="scenarios/notes.yaml">
      <system-out>within noise: 1/5 → 0/5</system-out>
    </testcase>
    <testcase name="list-all" classname="notes on acme:small" file="scenarios/notes.yaml">
      <system-out>same: 5/5 → 5/5</system-out>
    </testcase>
  </testsuite>
</testsuites>
