package pipeline_test

import (
	"time"

	"cloud.google.com/go/run/apiv2/runpb"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

func onNightly(change func(*world, *sim.SchedulerJob)) func(*world) {
	return func(w *world) { change(w, w.SchedulerJob("nightly")) }
}

func calling(uri func(w *world) string) func(*world) {
	return onNightly(func(w *world, job *sim.SchedulerJob) {
		job.URI = uri(w)
		w.Service("api").Edit = func(s *runpb.Service) { s.Urls = []string{"https://api-k3x9q2-ew.a.run.app"} }
	})
}

func executions(list func(w *world) []*sim.Execution) func(*world) {
	return func(w *world) { w.Job("export").Executions = list(w) }
}

var scheduleScenarios = []scenario{
	{name: "a job is paused", change: onNightly(func(_ *world, j *sim.SchedulerJob) { j.State = "PAUSED" }), want: grades{"scheduler:nightly": "WARNING paused"}},
	{name: "a job is disabled", change: onNightly(func(_ *world, j *sim.SchedulerJob) { j.State = "DISABLED" }), want: grades{"scheduler:nightly": "RED disabled"}},
	{name: "a job is in an unknown state", change: onNightly(func(_ *world, j *sim.SchedulerJob) { j.State = "SLEEPING" }), want: grades{"scheduler:nightly": "INCONCLUSIVE"}},
	{
		name:   "a job was created today",
		change: onNightly(func(w *world, j *sim.SchedulerJob) { j.LastAttempt, j.Updated = time.Time{}, w.Ago(10*time.Minute) }),
		want:   grades{"scheduler:nightly": "LIVE"},
	},
	{
		name:   "a job's first run is overdue",
		change: onNightly(func(w *world, j *sim.SchedulerJob) { j.LastAttempt, j.Updated = time.Time{}, w.Ago(2*day) }),
		want:   grades{"scheduler:nightly": "WARNING overdue"},
	},
	{
		name: "a weekly job, with Sunday as 7, is overdue",
		change: onNightly(func(w *world, j *sim.SchedulerJob) {
			j.Schedule, j.TimeZone, j.LastAttempt = "0 3 * * 7", "Asia/Tokyo", w.Ago(9*day)
		}),
		want: grades{"scheduler:nightly": "WARNING overdue"},
	},
	{
		name: "a job on a schedule in plain English is overdue",
		change: onNightly(func(w *world, j *sim.SchedulerJob) {
			j.Schedule, j.NextAttempt = "every 2 hours", w.Ago(time.Hour)
		}),
		want: grades{"scheduler:nightly": "WARNING overdue"},
	},
	{
		name: "the last attempt failed on its audience",
		change: onNightly(func(_ *world, j *sim.SchedulerJob) {
			j.Service, j.Code, j.Audience = "api", 16, "https://api.example.com/run?mode=full"
		}),
		want: grades{"scheduler:nightly": "RED failed"},
		says: texts{"scheduler:nightly": {"UNAUTHENTICATED", "https://api.example.com/run?mode=full"}},
	},
	{
		name: "an odd audience does no harm",
		change: onNightly(func(_ *world, j *sim.SchedulerJob) {
			j.Service, j.Audience = "api", "https://api.example.com/run?mode=full"
		}),
		want: grades{"scheduler:nightly": "LIVE"},
	},
	{name: "an earlier attempt failed", change: func(w *world) { w.AddFailedAttempt("nightly", 3*day, "INTERNAL") }, want: grades{"scheduler:nightly": "WARNING attempts"}},
	{name: "the scheduler's log is excluded", change: excluding(`resource.type="cloud_scheduler_job"`), want: grades{"scheduler:nightly": "INCONCLUSIVE"}},
	{
		name: "declared jobs are missing or elsewhere",
		change: func(w *world) {
			abroad := *w.SchedulerJob("nightly")
			abroad.Name, abroad.Region, abroad.Topic = "abroad", "us-central1", "ticks"
			w.SchedulerJobs, w.Manifest = append(w.SchedulerJobs, &abroad), "scheduler_jobs: [rollup, us-central1/abroad]"
		},
		want: grades{"scheduler:rollup": "RED missing", "scheduler:us-central1/abroad": "LIVE", "scheduler:nightly": "LIVE"},
	},
	{
		name: "a declared job's list is denied",
		change: func(w *world) {
			w.Withheld, w.Manifest = []string{"cloudscheduler.jobs.list"}, "scheduler_jobs: [nightly]"
		},
		want: grades{"scheduler:nightly": "INCONCLUSIVE", "scheduler": "INCONCLUSIVE"},
	},
	{
		name: "a job fails in a service's other region",
		change: func(w *world) {
			w.AddService("abroad").Region, w.Services = "us-central1", "[api, {name: abroad, region: us-central1}]"
			failing := *w.SchedulerJob("nightly")
			failing.Region, failing.Topic, failing.Code = "us-central1", "ticks", 13
			w.SchedulerJobs = append(w.SchedulerJobs, &failing)
		},
		want: grades{"scheduler:us-central1/nightly": "RED failed", "scheduler:nightly": "LIVE"},
	},
	{
		name: "executions start and never finish",
		change: executions(func(w *world) []*sim.Execution {
			return []*sim.Execution{{Started: w.Ago(6 * day), Finished: w.Ago(6 * day)}, {Started: w.Ago(day)}, {Started: w.Ago(time.Minute)}}
		}),
		want: grades{"job:export": "WARNING unfinished"},
	},
	{name: "the job that a trigger starts is gone", change: func(w *world) { w.Jobs = nil }, want: grades{"scheduler:nightly": "RED target"}},
	{name: "a trigger calls a service by its hash", change: calling(func(*world) string { return "https://blue---api-k3x9q2-ew.a.run.app/tick" }), want: grades{"scheduler:nightly": "LIVE"}},
	{name: "a trigger calls a deleted service by its hash", change: calling(func(*world) string { return "https://old-api-k3x9q2-ew.a.run.app/" }), want: grades{"scheduler:nightly": "RED target"}},
	{name: "a trigger calls another project's service", change: calling(func(*world) string { return "https://theirs-zzzzzz-ew.a.run.app/" }), want: grades{"scheduler:nightly": "LIVE"}},
	{
		name:   "a trigger calls a service by the project's number",
		change: calling(func(w *world) string { return "https://web-" + w.Number + ".europe-west1.run.app/" }),
		want:   grades{"scheduler:nightly": "LIVE"},
	},
	{
		name:   "a trigger calls a deleted service by the project's number",
		change: calling(func(w *world) string { return "https://gone-" + w.Number + ".europe-west1.run.app/" }),
		want:   grades{"scheduler:nightly": "RED target"},
	},

	{
		name:   "the trigger succeeds and its job fails",
		change: func(w *world) { w.Job("export").Executions[0].Failure = "exit 1" },
		want:   grades{"job:export": "RED failed", "scheduler:nightly": "LIVE"},
	},
	{name: "an execution was cancelled", change: func(w *world) { w.Job("export").Executions[0].Cancelled = true }, want: grades{"job:export": "WARNING cancelled"}},
	{
		name: "an execution runs after one that failed",
		change: executions(func(w *world) []*sim.Execution {
			return []*sim.Execution{{Started: w.Ago(day), Finished: w.Ago(23 * time.Hour), Failure: "exit 1"}, {Started: w.Ago(time.Minute)}}
		}),
		want: grades{"job:export": "RED failed"},
	},
	{
		name: "an execution runs after one that succeeded",
		change: executions(func(w *world) []*sim.Execution {
			return []*sim.Execution{{Started: w.Ago(day), Finished: w.Ago(23 * time.Hour)}, {Started: w.Ago(time.Minute)}}
		}),
		want: grades{"job:export": "LIVE"},
	},
	{
		name: "no execution has started for days",
		change: executions(func(w *world) []*sim.Execution {
			return []*sim.Execution{{Started: w.Ago(3 * day), Finished: w.Ago(3 * day)}}
		}),
		want: grades{"job:export": "WARNING overdue"},
	},
	{
		name:   "a job that nothing schedules has never run",
		change: func(w *world) { w.Job("export").Executions, w.SchedulerJobs = nil, nil },
		want:   grades{"job:export": "INCONCLUSIVE"},
	},
	{
		name: "a job's definition is broken",
		change: func(w *world) {
			w.Job("export").Edit = func(job *runpb.Job) {
				job.TerminalCondition = &runpb.Condition{State: runpb.Condition_CONDITION_FAILED, Message: "image not found"}
			}
		},
		want: grades{"job:export": "RED not-ready"},
	},
}
