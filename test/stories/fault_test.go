package stories

import (
	"time"

	"github.com/tapguard/tapguard/test/bed"
)

// fault puts a proxy before the cluster "bed" or the registry, if there is none yet, and has it spoil tf's reads.
func (s *story) fault(args []string) {
	const form = "fault cluster|registry KIND|none [DURATION]"
	s.usage(len(args) >= 2 && len(args) <= 3 && (args[1] == "none" || bed.Faults[args[1]] != nil), form)
	duration := time.Hour
	if len(args) == 3 {
		var err error
		duration, err = time.ParseDuration(args[2])
		s.Check(err)
	}
	if s.proxies[args[0]] == nil {
		s.usage(args[0] == "cluster" || args[0] == "registry" && s.oci != nil, form)
		s.proxies[args[0]] = s.interpose(args[0])
	}
	s.proxies[args[0]].Spoil(bed.Faults[args[1]], "", duration)
}

func (s *story) interpose(before string) *bed.Proxy {
	start := func(target string) *bed.Proxy {
		proxy, err := bed.StartProxy(target)
		s.Check(err)
		s.Defer(proxy.Close)
		return proxy
	}
	if before == "registry" {
		proxy := start("http://" + s.oci.Host)
		s.Setenv("REGISTRY", proxy.Listener.Addr().String())
		s.Setenv("TF_VAR_registry", proxy.Listener.Addr().String())
		return proxy
	}
	cluster, _ := s.on(nil)
	proxy := start(cluster.Server)
	s.Check(s.Exec("kubectl", "config", "set-cluster", "bed", "--server="+proxy.URL, "--insecure-skip-tls-verify"))
	return proxy
}
