package walk

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

const (
	defaultGreeting = "hello"
	badGreeting     = "unspeakable" // the gate refuses an object that has it
)

// A resource is one uds_package.
type resource struct {
	version, namespace string
	greeting           string // empty for the package's default
	optional           []string
	redeploy           string // the value of TAPGUARD_REDEPLOY, if a hint gave one
}

// A config holds an estate's resources, by their package's name.
type config map[string]resource

func (c config) String() string { return strings.TrimPrefix(fmt.Sprint(map[string]resource(c)), "map") }

// with returns a copy in which one resource is changed.
func (c config) with(pkg string, r resource) config {
	changed := maps.Clone(c)
	changed[pkg] = r
	return changed
}

func (c config) without(pkg string) config {
	changed := maps.Clone(c)
	delete(changed, pkg)
	return changed
}

func (c config) has(pkg string) bool { return c[pkg].version != "" }

// releases returns those that the configuration deploys, as NAMESPACE/NAME.
func (c config) releases() []string {
	var releases []string
	for pkg, r := range c {
		for _, part := range catalogue[pkg][r.version] {
			if !part.optional || slices.Contains(r.optional, part.name) {
				releases = append(releases, r.namespace+"/"+part.release(pkg))
			}
		}
	}
	return releases
}

// An estate is what one walk manages. Its name is in its addresses, its namespaces and its kind's group.
type estate struct {
	name  string
	dice  *rand.Rand
	diary []string // what the walk did, for the report of a failure

	config   config
	previous config            // what a revert goes back to
	passed   config            // each resource as tf last let it through
	imports  map[string]string // the ID in each package's import block
	adopting map[string]bool   // the packages whose live values state does not know
	retired  bool              // a rule was broken, so the walk has ended

	step step
}

// A step is what an estate keeps from a move until its apply.
type step struct {
	replaced string   // the package under -replace, if any
	waivers  string   // for tap.hcl
	later    []config // what is to be applied next, when a hint takes several applies
	hints    int      // how many have been followed
	told     string   // what those hints and their findings said
	asked    intent   // what the move asked for, before any hint
	before   view
	hadShop  bool // state had the shop when the step began
}

var estateName = regexp.MustCompile(`walk\d+`)

func newEstate(seed int) *estate {
	return &estate{
		name: fmt.Sprint("walk", seed), dice: rand.New(rand.NewPCG(uint64(seed), 24)),
		config: config{}, previous: config{}, passed: config{}, imports: map[string]string{}, adopting: map[string]bool{},
	}
}

func (e *estate) note(format string, args ...any) {
	e.diary = append(e.diary, fmt.Sprintf(format, args...))
}

func (e *estate) address(pkg string) string { return "uds_package." + e.name + "_" + pkg }

func packageAt(address string) string { return address[strings.LastIndex(address, "_")+1:] }

// text returns the estate's .tf file.
func (e *estate) text() string {
	var text strings.Builder
	for _, pkg := range slices.Sorted(maps.Keys(e.config)) {
		if id := e.imports[pkg]; id != "" {
			fmt.Fprintf(&text, "import {\n  to = %s\n  id = %q\n}\n", e.address(pkg), id)
		}
		r := e.config[pkg]
		fmt.Fprintf(&text, "resource \"uds_package\" \"%s_%s\" {\n", e.name, pkg)
		fmt.Fprintf(&text, "  source = %q\n  namespace = %q\n  vars = [\n", archive(pkg, r.version), r.namespace)
		for _, v := range [][2]string{{"ESTATE", e.name}, {"GREETING", r.greeting}, {"TAPGUARD_REDEPLOY", r.redeploy}} {
			if v[1] != "" {
				fmt.Fprintf(&text, "    { name = %q, value = %q },\n", v[0], v[1])
			}
		}
		text.WriteString("  ]\n  signature_verification = { verify = false }\n")
		if len(r.optional) > 0 {
			fmt.Fprintf(&text, "  optional_components = [\"%s\"]\n", strings.Join(r.optional, `", "`))
		}
		if pkg == shop && e.config.has(operator) {
			fmt.Fprintf(&text, "  depends_on = [%s]\n", e.address(operator))
		}
		text.WriteString("}\n")
	}
	return text.String()
}
