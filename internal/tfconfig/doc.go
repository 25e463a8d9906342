// Package tfconfig is the one reader of a working directory: its rule files, its
// modules, and where its state is.
//
// [OpenDir] settles the directory. [ReadRules] and [Load] read its files and apply
// the rules, which gives a [Config]. An [Index] finds blocks in a Config's modules,
// and a [Plan] answers what plan JSON leaves open from them.
//
// Every file that is returned is within the limits on size and nesting, and so
// is safe to give to HCL's parsers. Mistakes in the configuration itself are
// passed over, since the engine reports them.
package tfconfig
