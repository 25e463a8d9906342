package forecast

// IsLastCheck reports whether no later check can stop p's change before it does harm.
// A later check comes too late for a replacement, whose delete may have been made by then.
func (f *Forecast) IsLastCheck(p *Package) bool {
	return f.Applying && (!f.CheckedAgain || f.InFlight != nil || p.Removes())
}

// SourceLeftForApply reports whether the provider's settings tell a plan not to read p's source.
func (f *Forecast) SourceLeftForApply(p *Package) bool { return p.Source.Deferred && !f.Applying }

// SourceKnownLater reports whether p's source is unread, and a later check will read it in time.
func (f *Forecast) SourceKnownLater(p *Package) bool {
	return !f.IsLastCheck(p) && p.Source.Package == nil && (f.SourceLeftForApply(p) || p.Source.Pending)
}

// TargetKnownLater reports whether a later check will be the first to know what p deploys.
func (f *Forecast) TargetKnownLater(p *Package) bool {
	_, known := p.Target()
	return f.SourceLeftForApply(p) || p.Deploys() && !known && (f.CheckedAgain || !f.Applying)
}

// ReadLater reports whether a read that was forbidden may be left for the apply.
// The credentials of a plan need not reach Helm's Secrets, or the workload.
func (f *Forecast) ReadLater(forbidden bool) bool { return forbidden && !f.Applying }
