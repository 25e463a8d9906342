package main

import "testing"

func TestSummaryIsARatioOfMediansWithTheQuartilesOfThePairs(t *testing.T) {
	tf := []sample{{Seconds: 0.3, Memory: 20e6}, {Seconds: 9, Memory: 50e6}, {Seconds: 0.1}}
	baseline := []sample{{Seconds: 0.1, Memory: 90e6}, {Seconds: 1}, {Seconds: 0.1}}
	const want = "300 ms | 100 ms | 3.00× (2.00–6.00) | 50 MB | 3 pairs"
	if got := summarize(tf, baseline, contest{}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
