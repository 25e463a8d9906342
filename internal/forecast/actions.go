package forecast

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// ChangedActions returns the actions of p's deployment that are new or changed, or that use a variable that changes.
// It goes by the text of their commands. An action that only waits is left out.
func (p *Package) ChangedActions() []verdict.ActionChange {
	var deployed []string
	if p.HasSoundRecord() {
		for _, c := range p.Record.Data.Components {
			for _, action := range values.DeployActions(c) {
				deployed = append(deployed, action.Cmd)
			}
		}
	}
	var changes []verdict.ActionChange
	for _, c := range p.Components {
		for _, action := range values.DeployActions(c) {
			changed := verdict.ActionChange{Component: c.Name, Name: nameOf(action), New: !slices.Contains(deployed, action.Cmd)}
			if !changed.New {
				changed.Variables = slices.DeleteFunc(variablesIn(action), func(name string) bool { return !p.variableChanges(name) })
			}
			if action.Wait == nil && (changed.New || len(changed.Variables) > 0) {
				changes = append(changes, changed)
			}
		}
	}
	return changes
}

var variableInCommand = regexp.MustCompile(`(?:ZARF_VAR_|TF_VAR_|\.Variables\.)(\w+)`)

func variablesIn(action v1alpha1.ZarfComponentAction) []string {
	var names []string
	for _, match := range variableInCommand.FindAllStringSubmatch(action.Cmd+"\n"+strings.Join(action.Env, "\n"), -1) {
		names = append(names, strings.ToUpper(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// variableChanges reports whether a variable is given another value, or has another default. After an import its old value is unknown.
func (p *Package) variableChanges(name string) bool {
	_, given := p.After.Inputs.Variables[name]
	defaultIn := func(pkg *v1alpha1.ZarfPackage) string {
		for _, v := range pkg.Variables {
			// tf drops a record's sensitive defaults.
			if strings.EqualFold(v.Name, name) && !v.Sensitive {
				return v.Default
			}
		}
		return ""
	}
	return !p.JustImported() && p.variableMayChange(name) || !given && defaultIn(&p.Record.Data) != defaultIn(p.Source.Package)
}

// nameOf returns an action's description, or else the start of its command.
func nameOf(action v1alpha1.ZarfComponentAction) string {
	const longest = 50
	line, _, hasMore := strings.Cut(strings.TrimSpace(cmp.Or(action.Description, action.Cmd)), "\n")
	if secret.IsText(line) {
		return secret.Hidden
	}
	if runes := []rune(line); len(runes) > longest {
		line, hasMore = string(runes[:longest]), true
	}
	if hasMore {
		line += "..."
	}
	return line
}
