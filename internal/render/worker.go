package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// A worker renders one job at a time. It keeps what it has parsed, since the next job is often the same chart with other values.
type worker struct {
	digest digest
	loaded *loadedChart
	memo   memo
}

// render does a job. Its archive may be left out if the last job had the same.
func (w *worker) render(archive digest, job fact.RenderJob, lookup fact.Lookup) fact.Rendering {
	switch {
	case archive == digest{}:
		w.loaded = rawChart(job.RawChart, job.Raw)
	case archive != w.digest:
		w.loaded = loadChart(job.Chart)
	}
	w.digest = archive
	w.memo.startJob()

	d := deployment{job: job, loaded: w.loaded, memo: &w.memo, cluster: newCluster(job.API, lookup)}
	err := d.run()
	if stopped, ok := errors.AsType[*stopError](err); ok {
		d.result.Failure = stopped.Failure
	} else if err != nil {
		d.result.Problem = err.Error()
		d.result.Forbidden = d.cluster.forbidden
	}
	return d.result
}

// A deployment is one job under way. An error of its methods is a [stopError] if
// Helm or Zarf would stop. Any other says why tf cannot tell.
type deployment struct {
	job     fact.RenderJob
	loaded  *loadedChart
	memo    *memo
	cluster *cluster

	chart  *chart.Chart // with the subcharts that are enabled
	result fact.Rendering
}

func (d *deployment) isInstall() bool { return d.job.Revision <= 1 }

func (d *deployment) run() error {
	if err := d.prepare(); err != nil {
		return err
	}

	first := standIns{}
	files, output, err := d.renderWith(&first)
	if first.calls > 0 && canTell(err) {
		again, outputAgain, errAgain := d.renderWith(&standIns{second: true})
		switch {
		case !canTell(errAgain):
			return errAgain
		case (err == nil) != (errAgain == nil):
			return errors.New("whether the chart renders depends on a random result or on the time")
		case err == nil && !maps.Equal(files, again):
			d.result.Again = &outputAgain.Output
		}
	}
	if err != nil {
		return err
	}
	d.result.Output = output.Output
	d.result.StoredSize = storedSize(d.chart, d.job.Values, output)
	return nil
}

// prepare takes Helm's steps up to the templates.
func (d *deployment) prepare() error {
	if d.loaded.err != nil {
		return stop(d.loaded.err, "Helm cannot load the chart")
	}
	if err := chartutil.ValidateReleaseName(d.job.Release.Name); err != nil {
		return stop(err, "%q is not a valid name for a Helm release", d.job.Release.Name)
	}

	d.chart = copyChart(d.loaded.chart)
	if err := chartutil.ProcessDependencies(d.chart, d.job.Values); err != nil {
		return stop(err, "the values do not fit the chart's dependencies")
	}

	// Only an install reads crds/. It creates them before it asks what the cluster serves.
	crds, err := d.loaded.crdsOf(d.chart)
	d.result.CRDs = crds
	if d.isInstall() {
		if err != nil {
			return err
		}
		d.cluster.install(crds)
	}

	top, err := d.templateData()
	if err != nil {
		return err
	}
	d.result.Defaults = top["Values"].(common.Values)
	if !d.job.SkipSchema {
		d.result.UncheckedSchemas, err = d.loaded.validate(d.chart, d.result.Defaults)
		if err != nil {
			return err
		}
	}

	wanted, version := d.chart.Metadata.KubeVersion, d.job.API.Version.GitVersion
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, version) {
		return stop(nil, "the chart requires kubeVersion %s, and the cluster runs %s", wanted, version)
	}
	return nil
}

// templateData returns what the templates see. They can change it, so each rendering gets its own.
func (d *deployment) templateData() (common.Values, error) {
	release := common.ReleaseOptions{
		Name:      d.job.Release.Name,
		Namespace: d.job.Release.Namespace,
		Revision:  max(d.job.Revision, 1),
		IsInstall: d.isInstall(),
		IsUpgrade: !d.isInstall(),
	}
	// Helm's own check of the schema would fetch what the schema refers to.
	const skipSchema = true
	top, err := util.ToRenderValuesWithSchemaValidation(d.chart, d.job.Values, release, d.cluster.capabilities(), skipSchema)
	if err != nil {
		return nil, stop(err, "the values do not fit the chart's dependencies")
	}
	return top, nil
}

// renderWith runs the templates and the post-renderer. It also returns each template's text.
func (d *deployment) renderWith(s *standIns) (map[string]string, sorted, error) {
	files, err := d.execute(s)
	if err != nil {
		return nil, sorted{}, err
	}

	size := 0
	for _, text := range files {
		size += len(text)
		d.result.Markers = append(d.result.Markers, marker.Find(text)...)
	}
	slices.Sort(d.result.Markers)
	d.result.Markers = slices.Compact(d.result.Markers)
	if size > maxOutput {
		return nil, sorted{}, fmt.Errorf("the rendered text is larger than the limit of %d MiB", maxOutput>>20)
	}

	post := postRenderer{markers: d.job.Markers, labels: labelsOf(d.job), memo: d.memo}
	output, err := post.run(files)
	return files, output, err
}

// execute returns the text of each template that holds objects.
func (d *deployment) execute(s *standIns) (map[string]string, error) {
	top, err := d.templateData()
	if err != nil {
		return nil, err
	}
	functions := s.functions()
	functions["lookup"] = d.cluster.lookUp

	files, err := engine.Engine{CustomTemplateFuncs: functions}.Render(d.chart, top)
	if d.cluster.problem != nil {
		return nil, d.cluster.problem
	}
	if err != nil {
		return nil, templateFailure(d.chart, err)
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return files, nil
}
