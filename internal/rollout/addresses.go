package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An address is a cluster IP or a node port. Only one Service can have it, so
// a dry run refuses an address that another Service gives up in the same change.
// It also grants a free address to each of several Services that ask for it.

// isAboutAddress reports whether a refusal names a Service's address.
func isAboutAddress(answer fact.Answer) bool {
	return slices.ContainsFunc(answer.Fields, func(field string) bool {
		return strings.Contains(field, "odePort") || strings.Contains(field, "clusterIP")
	})
}

// takesFreedAddress reports whether the object asks for an address that another Service may give up first.
// Helm applies a release's objects in order, and deletes those that leave it only afterwards.
func (o *Object) takesFreedAddress() bool {
	s := o.Step
	before := slices.DeleteFunc(slices.Clone(s.Objects[:slices.Index(s.Objects, o)]), func(other *Object) bool { return other.New == nil })
	for _, earlier := range s.Earlier {
		before = append(before, earlier.Objects...)
	}
	wanted := addressesOf(o.New)
	return slices.ContainsFunc(before, func(other *Object) bool {
		return slices.ContainsFunc(other.freedAddresses(), func(address string) bool { return slices.Contains(wanted, address) })
	})
}

// freedAddresses returns the addresses that a Service has today, and may not have after its step.
func (o *Object) freedAddresses() []string {
	if o.Key.Kind != manifest.Service || o.Action != verdict.Delete && !o.changesSpec() {
		return nil
	}
	kept := addressesOf(o.New)
	return slices.DeleteFunc(addressesOf(o.Today), func(address string) bool { return slices.Contains(kept, address) })
}

// findAddressRivals gives each Service the first other one that asks for the same free address.
func findAddressRivals(steps []*Step) {
	first := map[string]*Object{}
	for _, s := range steps {
		for _, o := range s.Objects {
			for _, address := range o.gainedAddresses() {
				if first[address] == nil {
					first[address] = o
				} else if first[address] != o {
					o.AddressRival = first[address]
				}
			}
		}
	}
}

// gainedAddresses returns the addresses that a Service lacks today, and is sure to have once the change is made.
func (o *Object) gainedAddresses() []string {
	if o.Key.Kind != manifest.Service || o.New == nil || o.Hook || len(o.Peers) > 0 {
		return nil
	}
	if o.Unread.Kind != NoGap || len(o.generated) > 0 || hasBlank(o.New) {
		return nil
	}
	today := addressesOf(o.Today)
	return slices.DeleteFunc(addressesOf(o.New), func(address string) bool { return slices.Contains(today, address) })
}

func addressesOf(service manifest.Object) []string {
	values, _ := service.At("spec", "clusterIPs").([]any)
	values = append(slices.Clip(values), service.At("spec", "clusterIP"), service.At("spec", "healthCheckNodePort"))
	for _, port := range service.Items("spec", "ports") {
		values = append(values, port["nodePort"])
	}
	var addresses []string
	for _, value := range values {
		// An empty text and a zero leave the choice to the server.
		if value != nil && value != "None" && value != "" && value != int64(0) {
			addresses = append(addresses, fmt.Sprint(value))
		}
	}
	return addresses
}
