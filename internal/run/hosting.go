package run

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/versions"
)

// hosting is what a session knows of its providers.
type hosting struct {
	*host.Host
	// promised are the providers that the guards count on being hosted in the apply.
	promised []string
	// briefing is for the judge, from the last check that passed.
	briefing []byte
	// udsSettings are for the UDS provider alone, where it is hosted.
	udsSettings []string
	// warned is set once the user has been told what runs in the shadow.
	warned bool
	// warnedOfScript is set once the user has been told that the provider's cluster cannot be seen.
	warnedOfScript bool
}

func (s *session) newHosting() (*hosting, error) {
	// A lock file that cannot be read selects nothing, and the engine reports it.
	selection, _ := versions.Select(s.Dir, "", s.release.Tofu())
	options := host.Options{
		Dir: s.Dir, Env: s.Env, Selection: selection, Wrapped: s.engine.Shim,
		Private: s.private.Path, Stdin: s.Stdin, Stderr: s.Stderr,
		AnyVersion: s.Invocation.Command == "validate" || s.Invocation.Command == "test",
		Probe:      func() bool { return s.engine.TakesProviders(s.Env, s.Invocation.Chdir) },
	}
	savedPlan := s.Invocation.Command == "apply" && len(s.operands) == 1
	if !savedPlan && len(selection.Locked)+len(selection.Overridden) > 0 {
		options.Requirements = s.Config.Index.Requirements()
	}
	h, err := host.New(options)
	return &hosting{Host: h}, err
}

// willHost tells the guards whether the apply will put a provider's changes before the judge.
func (s *session) willHost(address string) bool {
	hosts := s.hosting.Hosts(s.supervisor.Context(), address)
	if hosts && !slices.Contains(s.hosting.promised, address) {
		s.hosting.promised = append(s.hosting.promised, address)
	}
	return hosts
}

// holdCluster keeps the UDS provider on a pinned cluster in the steps that follow.
func (s *session) holdCluster() error {
	var err error
	s.hosting.udsSettings, err = s.verifier.ApplyEnv()
	return err
}

// applyJob is what the apply needs of the host.
func (h *hosting) applyJob() host.Job {
	providers := slices.Concat(h.UDSProviders(), h.promised)
	slices.Sort(providers)
	return host.Job{Providers: slices.Compact(providers), UDSSettings: h.udsSettings, Judged: true}
}

// anticipateApply starts the apply's provider while the guards are at work. With a
// pinned cluster that cannot be done, as its environment depends on what they find.
func (s *session) anticipateApply() {
	if s.Policy.For(s.Dir.Workspace).ClusterUID == "" {
		s.hosting.Anticipate(s.supervisor.Context(), s.hosting.applyJob())
	}
}

// hosted calls run with a command that is handed the job's providers, and ends them afterwards.
func (s *session) hosted(job host.Job, cmd process.Command, run func(process.Command) (int, error)) (int, error) {
	step, err := s.hosting.Start(s.supervisor.Context(), job)
	if err != nil {
		return 0, err
	}
	defer step.End()
	return s.runOn(step, job, cmd, run)
}

// runOn calls run with a command that is handed the providers of a job's step.
func (s *session) runOn(step *host.Step, job host.Job, cmd process.Command, run func(process.Command) (int, error)) (int, error) {
	if job.Judged {
		step.Briefing = s.hosting.briefing
		for _, address := range s.hosting.promised {
			if reason := step.Unhosted[address]; reason != nil {
				return 0, fmt.Errorf("%s has changed since the guards passed, so nothing is applied: %w", address, reason)
			}
		}
	}
	settings, err := step.Settings(s.supervisor.Context())
	if err != nil {
		return 0, err
	}
	if job.Shadow != "" {
		s.warnOfShadow(step, len(settings) > 0)
	}
	s.warnOfScript(step)
	if !step.HostsUDS {
		cmd.Env = engine.Env(cmd.Env).With(job.UDSSettings...)
	}
	if err := s.lend(&cmd, settings...); err != nil {
		return 0, err
	}
	cmd.Started = step.Started
	return run(cmd)
}

// warnOfShadow names the providers that the engine is about to start in the shadow.
func (s *session) warnOfShadow(step *host.Step, anyServed bool) {
	if s.hosting.warned {
		return
	}
	for _, address := range slices.Sorted(maps.Keys(step.Unhosted)) {
		if reason := step.Unhosted[address]; startedByEngine(reason) {
			s.say(severityWarning, fmt.Sprintf("%s is not hosted (%v), so it runs in the shadow, among links to your files", address, reason))
			s.hosting.warned = true
		}
	}
	if anyServed && !s.hosting.Reaches() {
		s.say(severityWarning, s.engine.Path+" does not seem to pass on TF_REATTACH_PROVIDERS, so providers run in the shadow, among links to your files")
		s.hosting.warned = true
	}
	if s.hosting.warned {
		s.say(severityHint, "a program that copies those links and then edits the copy changes your own files")
	}
}

// startedByEngine reports whether a provider that is left to the engine for this reason will be started by it.
func startedByEngine(reason error) bool {
	return reason != nil && !errors.Is(reason, host.ErrEngineRefuses) && !errors.Is(reason, host.ErrReattached)
}

// warnOfScript speaks if the engine's script could point the UDS provider at another
// cluster than the one that the guards read. Only the host can see whether it does.
func (s *session) warnOfScript(step *host.Step) {
	unguarded := slices.Contains([]string{"validate", "console", "graph", "test"}, s.Invocation.Command)
	if !s.engine.Shim || unguarded || s.hosting.warnedOfScript {
		return
	}
	for _, address := range s.hosting.UDSProviders() {
		reason := step.Unhosted[address]
		if startedByEngine(reason) || reason == nil && !s.hosting.Reaches() {
			s.say(severityWarning, fmt.Sprintf("%s is not hosted, so tf cannot see whether %s gives it another cluster than the one that is verified", address, s.engine.Path))
			s.say(severityHint, "if that script sets KUBECONFIG, set the same for tf; if it only picks a version, set TAPGUARD_ENGINE to the engine itself")
			s.hosting.warnedOfScript = true
			return
		}
	}
}
