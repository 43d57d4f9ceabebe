package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cloud-checkup/cloud-checkup/internal/pipeline"
)

type reportFlags struct {
	pipeline.ReportOptions

	failOn threshold
}

func newReportCommand(a *app) *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Build the report from a probes file",
		Long: `Builds the report from a probes file, and reads nothing from the cloud. With an
inspection, the report enters history. It notifies only with --notify.`,
		Example: `  cloud-checkup report
  cloud-checkup report --probes probes.json --inspection answer.json --notify`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.report(cmd.Context(), flags) },
	}
	cmd.Flags().StringVar(&flags.ProbesPath, "probes", "", "the JSON probes `file` (default: CC_PROBES, else the newest)")
	cmd.Flags().StringVar(&flags.InspectionPath, "inspection", "", "a JSON `file` with the inspector's answer")
	cmd.Flags().BoolVar(&flags.Notify, "notify", false, "send the verdict")
	addFailOn(cmd, &flags.failOn)
	return cmd
}

func (a *app) report(ctx context.Context, flags reportFlags) error {
	project, err := a.loadProject()
	if err != nil {
		return err
	}
	outcome, err := project.Report(ctx, flags.ReportOptions)
	if err != nil {
		return err
	}
	return a.finish(outcome, flags.failOn)
}
