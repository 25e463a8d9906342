package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

const mayRedefine = "This only warns, because an earlier step may change the kind's definition. "

// misfit is the part of server-refuses that is about a custom resource which a CRD of the same change refuses.
func misfit(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	definition := o.Misfit.CRD
	fault := s.Outcome.Screen.Message(o, strings.Join(o.Misfit.Faults, "; "))
	hint := Hint{Text: "change the package's values, or its version, so that the object fits that CRD"}
	mender := "a mutating webhook"
	if o.Misfit.IsLive {
		fault = "in the live object, " + fault
		hint.Text = "Helm cannot apply over a field whose type has changed, so take that field out of the live object first. It is unset until the apply"
		mender = "an action or an operator"
	}

	finding := aboutObject(s, o, Block, fmt.Sprintf("the API server would refuse %s of %s: %s", shown(s, o), s.Package.Label(), fault),
		fmt.Sprintf("That is by the CRD which %s brings in this change. %s", definition.Step.Address, halfWay(s)), hint)
	switch {
	case o.Misfit.MayBeMended:
		return softened(finding, "This only warns, because "+mender+" may mend the object first.")
	case s.FollowsUnknown():
		return softened(finding, mayRedefine+checkedAgain(f))
	}
	return unlessPrepared(s.NamedBy(definition.Key.Name), finding)
}
