package compat

import "testing"

func TestTheRowOfEachVersion(t *testing.T) {
	oldest := Row{RefusesUnmappedValues: true, FailsToDeleteAbsent: true, ReadsOnlyV1alpha1: true, SharesValues: true}
	for version, want := range map[string]Row{
		"v0.9.0":                                oldest,
		"v0.82.0":                               oldest,
		"v0.88.0-rc1":                           {SharesValues: true},
		"v0.89.1-0.20261103205608-049d85579fc5": {SharesValues: true},
		"v1.0.0-rc1":                            {},
		"v1.0.7":                                {},
		"v1.1.0":                                {NewerZarf: "v1.1.0"},
		"v2.0.0":                                {NewerZarf: "v2.0.0"},
		"(devel)":                               {},
		"":                                      {},
	} {
		if got := ForZarf(version); got != want {
			t.Errorf("%q: got %+v, want %+v", version, got, want)
		}
	}
}
