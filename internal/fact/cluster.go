package fact

// Cluster is what could be read of the cluster. The zero value is an unreachable one.
type Cluster struct {
	UID     string   // of namespace kube-system
	Records []Record // all of them, or at least those that were asked for by name

	Reached    bool   // a record that was asked for and is not in Records does not exist
	Restricted bool   // it was reached, but the UID or the full list of records was withheld
	Problem    string // why it is restricted or was not reached
	Listed     bool   // the list of records was not withheld
	Outage     Outage // if it was not reached

	// HelmElsewhere says why Helm may act on another cluster than this one. It is empty if it will not.
	HelmElsewhere string
}

// An Outage is the way in which a cluster was not reached.
type Outage int

// Only Unnamed and Vacant can mean that the cluster is yet to be created.
const (
	Failed  Outage = iota // it may well be there, and the read failed
	Unnamed               // the kubeconfig names no server
	Vacant                // nothing listens at the server's address
)
