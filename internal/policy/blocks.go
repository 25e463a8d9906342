package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/verdict"
)

type clusterBlock struct {
	uid, createdBy string
	at             verdict.Position
}

func (p *Policy) readCluster(block *hcl.Block) hcl.Diagnostics {
	var workspace string
	c := clusterBlock{at: position(block)}
	diags := readArguments(block,
		stringArgument{name: "workspace", value: &workspace},
		stringArgument{name: "uid", value: &c.uid, check: func(s string) (string, error) { return strings.ToLower(s), nil }},
		stringArgument{name: "created_by", value: &c.createdBy, check: resourceAddress})
	switch other, taken := p.clusters[workspace]; {
	case diags.HasErrors():
		return diags
	case c.uid == "" && c.createdBy == "":
		return invalid(block.DefRange, "Empty cluster block", "Give it a uid, which tf guard pin prints, or a created_by.")
	case taken:
		return invalid(block.DefRange, "Duplicate cluster block",
			"The block at %s line %d is for the same workspace. Each workspace has one cluster.", other.at.File, other.at.Line)
	}
	p.clusters[workspace] = c
	return diags
}

var providerSource = regexp.MustCompile(`^([^/\s]+/)?[\w-]+/[\w-]+$`)

func (p *Policy) readProvider(block *hcl.Block) hcl.Diagnostics {
	c := verdict.Constraint{Provider: block.Labels[0], At: position(block)}
	diags := readArguments(block, stringArgument{name: "version", required: true, value: &c.Version, check: versionConstraint})
	if !providerSource.MatchString(c.Provider) {
		diags = diags.Extend(invalid(block.LabelRanges[0], "Invalid provider",
			`Name it by its source, as "NAMESPACE/TYPE" or "HOST/NAMESPACE/TYPE", such as "defenseunicorns/uds".`))
	}
	p.providers = append(p.providers, c)
	return diags
}

func (p *Policy) readWaiver(block *hcl.Block) hcl.Diagnostics {
	w := verdict.Waiver{Check: block.Labels[0], At: position(block)}
	diags := readArguments(block,
		stringArgument{name: "address", required: true, value: &w.Address, check: resourceAddress},
		stringArgument{name: "object", value: &w.Object, check: objectName},
		stringArgument{name: "reason", required: true, value: &w.Reason})
	if waivable := guard.Waivable(); !slices.Contains(waivable, w.Check) {
		summary, problem := "Check cannot be waived", "The check %q cannot be waived."
		if guard.Describe(w.Check) == "" {
			summary, problem = "Unknown check", "There is no check named %q."
		}
		diags = diags.Extend(invalid(block.LabelRanges[0], summary, problem+" A waiver is for one of %s.", w.Check, strings.Join(waivable, ", ")))
	}
	p.waivers = append(p.waivers, w)
	return diags
}

// readEnforce adds to the checks whose warnings block. No block can take one away.
func (p *Policy) readEnforce(list hcl.Expression) hcl.Diagnostics {
	items, notList := hcl.ExprList(list)
	if notList.HasErrors() {
		return invalid(list.Range(), "Invalid enforce", `It must be a list of checks, such as ["downgrade", "unsigned"].`)
	}
	var diags hcl.Diagnostics
	for _, item := range items {
		name, err := literal(item)
		switch {
		case err != nil:
			diags = diags.Extend(invalid(item.Range(), "Invalid enforce", "Each check %v.", err))
		case guard.Describe(name) == "" && name != "unused-waiver":
			diags = diags.Extend(invalid(item.Range(), "Unknown check", "There is no check named %q. docs/checks.md lists them.", name))
		}
		p.enforced = append(p.enforced, name)
	}
	return diags
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[a-z0-9-]+)*$`)

// readProtect adds to the kinds that data-loss protects. No block can take one away.
func (p *Policy) readProtect(list hcl.Expression) hcl.Diagnostics {
	const example = `such as ["Secret", "Cluster.postgresql.cnpg.io"]`
	items, notList := hcl.ExprList(list)
	if notList.HasErrors() {
		return invalid(list.Range(), "Invalid protect", "It must be a list of kinds, %s.", example)
	}
	var diags hcl.Diagnostics
	for _, item := range items {
		kind, err := literal(item)
		switch {
		case err != nil:
			diags = diags.Extend(invalid(item.Range(), "Invalid protect", "Each kind %v.", err))
		case !kindName.MatchString(kind):
			diags = diags.Extend(invalid(item.Range(), "Invalid protect", "Write each kind as a manifest does, with its API group if you like, %s.", example))
		}
		p.protected = append(p.protected, kind)
	}
	return diags
}

// readDryRun notes what a block says of the dry run. One that says true wins over all that say false.
func (p *Policy) readDryRun(expr hcl.Expression) hcl.Diagnostics {
	v, diags := expr.Value(nil)
	if diags.HasErrors() || v.IsNull() || v.Type() != cty.Bool {
		return invalid(expr.Range(), "Invalid dry_run", "It must be true or false.")
	}
	p.dryRunOn = p.dryRunOn || v.True()
	p.dryRunOff = p.dryRunOff || v.False()
	return nil
}

// objectName returns an object's name as a finding spells it.
func objectName(s string) (string, error) {
	parts := slices.DeleteFunc(strings.Split(s, "/"), func(part string) bool { return part == "" })
	if len(parts) < 2 || len(parts) > 3 || !kindName.MatchString(parts[0]) {
		return "", errors.New(`must be "Kind/namespace/name", or "Kind/name" outside any namespace, such as "PersistentVolumeClaim/logs/cache"`)
	}
	return strings.Join(parts, "/"), nil
}

func literal(expr hcl.Expression) (string, error) {
	v, diags := expr.Value(nil)
	if diags.HasErrors() || v.IsNull() || v.Type() != cty.String {
		return "", errors.New("must be a string in quotes, with no references or function calls")
	}
	s := strings.TrimSpace(v.AsString())
	if s == "" {
		return "", errors.New("must not be empty")
	}
	return s, nil
}

// resourceAddress returns the address as the engines spell it.
func resourceAddress(s string) (string, error) {
	address, ok := tfconfig.ParseAddress(s)
	if !ok {
		return "", errors.New(`must be a resource's address, such as "uds_package.web" or "module.app.uds_package.web[0]"`)
	}
	return address.String(), nil
}

func versionConstraint(s string) (string, error) {
	if (verdict.Constraint{Version: s}).Valid() {
		return s, nil
	}
	return "", errors.New(`must be a constraint as in required_providers, such as "~> 0.5" or ">= 1.2, < 2.0"`)
}
