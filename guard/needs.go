package guard

import "github.com/zarf-dev/zarf/src/api/v1alpha1"

// Reads is what has to be read before [Check] can judge a plan.
type Reads struct {
	Deployments []Deployment // the sources, which go into Input.Sources
	Cluster     bool         // whether to contact the cluster at all
	Secrets     []string     // the records of managed packages, to fetch by name if a list lacks them
	State       bool         // whether to read Input.State, and then ask again
	NewCluster  bool         // the plan creates the resource that Policy.CreatedBy names

	// Deployed are the sources that managed packages were last deployed from, which go into
	// Input.Deployed. They only serve to find drift, and any of them may be left out.
	// They are asked for only if Input.Releases is not nil.
	Deployed []Deployment
}

// A Deployment is a create, update or replacement, which deploys what its source holds.
type Deployment struct {
	Address      string
	Source       string // empty if not known until apply
	Architecture string // empty if not known until apply
	Namespace    string
	Sensitive    bool // Source must not be shown
	Unknown      bool // Source is not known until apply, as opposed to null
}

// A Source is what a Deployment's source holds, or why that is not known.
type Source struct {
	Package *v1alpha1.ZarfPackage // its zarf.yaml
	// Definition is a hash of all of zarf.yaml but its build data. The package's own checksum leaves that file out.
	Definition string
	Files      *Files // its small files; nil if the caller reads none

	// If Package is nil, these say why.
	Problem  string // why it is unreadable, fit to be shown
	Absent   bool   // the Problem is that there is no such file or tag
	Pending  bool   // it is not known until apply, or is a file that the apply may write
	Deferred bool   // it was left unread on purpose, which only a plan may do

	// Awaits lists the resources in the plan that a pending source waits for, or else those that the namespace does.
	Awaits []string
}

// Needs says what to read for the plan. It ignores in.Cluster. In flight it asks for that
// change's source alone, and no longer for the cluster once in.Sources shows that none is needed.
func Needs(in Input) Reads {
	f := gather(in)
	reads := Reads{Cluster: f.usesCluster(), State: f.silent() && in.State == nil, NewCluster: f.newCluster}
	for _, p := range f.packages {
		if f.verifies(p) {
			reads.Secrets = append(reads.Secrets, p.id().Secret())
		}
		if f.revisits(p) {
			reads.Deployed = append(reads.Deployed, Deployment{
				Address:      p.address,
				Source:       p.before.text("source"),
				Architecture: p.before.text("architecture"),
				Namespace:    p.before.text("namespace"),
				Sensitive:    p.sensitive("source"),
			})
		}
		if p.deploys() && f.current(p) {
			reads.Deployments = append(reads.Deployments, Deployment{
				Address:      p.address,
				Source:       p.after.text("source"),
				Architecture: p.after.text("architecture"),
				Namespace:    p.after.text("namespace"),
				Sensitive:    p.sensitive("source"),
				Unknown:      marked(p.unknown["source"]),
			})
		}
	}
	return reads
}
