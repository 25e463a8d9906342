package values

import (
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// DeployActions returns the actions that a component's deployment runs if it succeeds, in order.
func DeployActions(c v1alpha1.ZarfComponent) []v1alpha1.ZarfComponentAction {
	onDeploy := c.Actions.OnDeploy
	return slices.Concat(onDeploy.Before, onDeploy.After, onDeploy.OnSuccess)
}

// VariablesSetBy returns the names of the variables that an action sets, in capitals.
func VariablesSetBy(action v1alpha1.ZarfComponentAction) []string {
	var names []string
	for _, v := range action.SetVariables {
		names = append(names, strings.ToUpper(v.Name))
	}
	if name := action.DeprecatedSetVariable; name != "" {
		names = append(names, strings.ToUpper(name))
	}
	return names
}

// guess stands for what an action sets, only to find out what depends on that.
const guess = "1"

// run makes unknown what the actions set, unless it can be assumed.
func (d *deployer) run(actions []v1alpha1.ZarfComponentAction) {
	for _, action := range actions {
		for _, name := range VariablesSetBy(action) {
			d.variables[name] = d.setByAction(action, name)
		}
		for _, v := range action.SetValues {
			value := UnknownLeaf()
			if d.guesses {
				value = Of(guess)
			}
			d.leftUnknown = true
			_ = d.values.set(segments(v.Key), value) // if this fails, so does the action
		}
	}
}

func (d *deployer) setByAction(action v1alpha1.ZarfComponentAction, name string) Variable {
	if d.assumptions == nil {
		return Variable{Unknown: true}
	}
	v := Variable{byAction: true, Secret: true}
	for _, declared := range action.SetVariables {
		if strings.EqualFold(declared.Name, name) {
			v.autoIndent = declared.AutoIndent
			v.file = declared.Type == v1alpha1.FileVariableType
		}
	}

	// The last deployment left only the value that the last action gave.
	last, wasSet := d.assumptions.LastVariables[name]
	switch {
	case wasSet && !v.file && d.countSetters(name) == 1:
		v.Value = d.assumptions.Variation.Text(last)
	case d.guesses:
		v.Value, v.file = guess, false
	default:
		v.Unknown, d.leftUnknown = true, true
	}
	return v
}

func (d *deployer) countSetters(name string) int {
	n := 0
	for _, c := range d.job.Components {
		for _, action := range DeployActions(c) {
			if slices.Contains(VariablesSetBy(action), name) {
				n++
			}
		}
	}
	return n
}
