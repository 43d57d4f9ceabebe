package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/cloud-checkup/cloud-checkup/inspect"
	"github.com/cloud-checkup/cloud-checkup/internal/pipeline"
)

type reportFlags struct {
	pipeline.ReportOptions

	inspection string
	answer     pipeline.HandedAnswer
	failOn     threshold
}

func newReportCommand(a *app) *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Build the report from a probes file",
		Long: `Builds the report from a probes file, and reads nothing from the cloud. With an
inspection, the report enters history. It notifies only with --notify. With
--format html, it prints the report as a page that needs no other file.`,
		Example: `  cloud-checkup report
  cloud-checkup report --format html > checkup.html
  cloud-checkup report --probes probes.json --inspection answer.json --notify`,
		Annotations: map[string]string{extraFormats: formatHTML},
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.report(cmd.Context(), flags, cmd.InOrStdin()) },
	}
	cmd.Flags().StringVar(&flags.ProbesPath, "probes", "", "the JSON probes `file` (default: CC_PROBES, else the newest)")
	cmd.Flags().StringVar(&flags.inspection, "inspection", "", "a JSON `file` with the inspector's answer, or - for stdin")
	cmd.Flags().StringVar(&flags.answer.Model, "answered-by", "", "the `model` that gave the answer")
	cmd.Flags().BoolVar(&flags.answer.AllowStale, "allow-stale", false, "take an answer for probes older than probes_ttl_minutes")
	cmd.Flags().BoolVar(&flags.Notify, "notify", false, "send the verdict")
	addFailOn(cmd, &flags.failOn)
	return cmd
}

func (a *app) report(ctx context.Context, flags reportFlags, stdin io.Reader) error {
	if flags.inspection == "" && (flags.answer.Model != "" || flags.answer.AllowStale) {
		return errors.New("--answered-by and --allow-stale are about an answer; give one with --inspection")
	}
	project, err := a.loadProject()
	if err != nil {
		return err
	}
	if flags.inspection != "" {
		if flags.answer.Answer, err = readAnswer(flags.inspection, stdin); err != nil {
			return fmt.Errorf("--inspection: %w", err)
		}
		flags.Answer = &flags.answer
	}
	outcome, err := project.Report(ctx, flags.ReportOptions)
	if err != nil {
		return err
	}
	return a.finish(outcome, flags.failOn)
}

func readAnswer(path string, stdin io.Reader) (inspect.Answer, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return inspect.Answer{}, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	content, err := io.ReadAll(io.LimitReader(source, inspect.MaxAnswerBytes+1))
	if err != nil {
		return inspect.Answer{}, err
	}
	return inspect.ParseAnswer(content)
}
