package pipeline

import (
	"context"
	"slices"

	"github.com/cloud-checkup/cloud-checkup/internal/report"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

const inspectionName = "inspection"

// inspectionJob is what layer 2 is asked to do, once the probes file is on disk.
type inspectionJob struct {
	headless   bool   // a run, which may start the inspector; else the report command
	skip       bool   // --skip-ai or CC_SKIP_AI
	answerPath string // report --inspection
	probesPath string // the JSON form; empty if it could not be written
	draft      string // the run's temporary folder, published with it; empty if there is none
	previous   *report.Report
}

// inspect adds layer 2's row to file. It returns what the inspector said, or nil
// if it did not answer. An error is the user's to mend, and ends the command.
func (p *Project) inspect(_ context.Context, file *probes.File, job inspectionJob) (*report.Inspection, error) {
	_, skipped := p.Manifest.Skip[inspectionName]
	if p.Manifest.Inspection.Off || skipped || len(file.Only) > 0 && !slices.Contains(file.Only, inspectionName) {
		return nil, nil
	}
	a := probes.Check{Name: inspectionName, Feature: "Inspection", Requirement: "Layer 2 ran, and its answer held"}.Begin("")
	if job.skip {
		a.Unread("layer 2 was skipped", "a run without --skip-ai and CC_SKIP_AI, or inspection: off in the manifest")
	} else {
		a.Unread("layer 2 was not run", "an inspection, or inspection: off in the manifest")
	}
	file.Rows = append(slices.DeleteFunc(file.Rows, isInspectionRow), a.Row())
	return nil, nil
}

func isInspectionRow(row probes.Row) bool { return row.ID == inspectionName }
