package pipeline_test

import (
	"fmt"
	"strings"
	"time"

	"cloud.google.com/go/run/apiv2/runpb"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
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

// dueSince has nightly fall due that long ago. Its last attempt was a day before,
// and started an execution that succeeded.
func dueSince(late time.Duration) func(*world) {
	return onNightly(func(w *world, job *sim.SchedulerJob) {
		due := w.Ago(late).UTC().Truncate(time.Minute)
		job.Schedule, job.LastAttempt, job.NextAttempt = fmt.Sprintf("%d %d * * *", due.Minute(), due.Hour()), due.Add(-day), due
		w.Job("export").Executions = []*sim.Execution{{Started: job.LastAttempt, Finished: job.LastAttempt.Add(time.Minute)}}
	})
}

// runningOn adds executions that never finish, on the two days up to the last attempt.
func runningOn(late time.Duration) func(*world) {
	return func(w *world) {
		dueSince(late + day)(w)
		job, export := w.SchedulerJob("nightly"), w.Job("export")
		job.LastAttempt, job.NextAttempt = job.NextAttempt.Add(day), job.NextAttempt.Add(2*day)
		export.Executions = append(export.Executions, &sim.Execution{Started: job.LastAttempt.Add(-day)}, &sim.Execution{Started: job.LastAttempt})
	}
}

// attemptedAfter has a schedule in plain English make an attempt that long after the newest execution.
func attemptedAfter(gap time.Duration) func(*world) {
	return onNightly(func(w *world, job *sim.SchedulerJob) {
		job.Schedule, job.LastAttempt = "every 24 hours", w.Job("export").Executions[0].Started.Add(gap)
	})
}

func attempted(age time.Duration, code int64) func(*world) {
	return onNightly(func(w *world, job *sim.SchedulerJob) { job.LastAttempt, job.Code = w.Ago(age), code })
}

func withheld(permission string, change func(*world)) func(*world) {
	return func(w *world) { change(w); w.Withheld = []string{permission} }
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
	{name: "a run was due 34 minutes ago", change: dueSince(34 * time.Minute), want: grades{"scheduler:nightly": "LIVE", "job:export": "LIVE"}},
	{name: "a run was due 36 minutes ago", change: dueSince(36 * time.Minute), want: grades{"scheduler:nightly": "WARNING overdue", "job:export": "WARNING overdue"}},
	{
		name:   "a schedule in plain English has no next time",
		change: onNightly(func(_ *world, j *sim.SchedulerJob) { j.Schedule, j.NextAttempt = "every 2 hours", time.Time{} }),
		want:   grades{"scheduler:nightly": "INCONCLUSIVE"},
	},
	{name: "a first attempt has been under way for 59 minutes", change: attempted(59*time.Minute, -1), want: grades{"scheduler:nightly": "INCONCLUSIVE"}},
	{name: "a first attempt has no outcome after 61 minutes", change: attempted(61*time.Minute, -1), want: grades{"scheduler:nightly": "RED failed"}},
	{name: "the last attempt failed a minute ago", change: attempted(time.Minute, 13), want: grades{"scheduler:nightly": "RED failed"}},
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
	{
		name: "attempts failed just now, and the last succeeded",
		change: func(w *world) {
			for range 6 {
				w.AddFailedAttempt("nightly", time.Minute, "INTERNAL")
			}
		},
		want: grades{"scheduler:nightly": "RED attempts"},
	},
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
	{name: "a second execution has run on for 34 minutes", change: runningOn(34 * time.Minute), want: grades{"job:export": "LIVE"}},
	{name: "a second execution has run on for 36 minutes", change: runningOn(36 * time.Minute), want: grades{"job:export": "WARNING unfinished"}},
	{
		name: "one execution runs on, and the next did not start",
		change: func(w *world) {
			runningOn(time.Hour)(w)
			w.Job("export").Executions = w.Job("export").Executions[:2]
		},
		want: grades{"job:export": "WARNING overdue"},
	},
	{name: "an attempt in plain English came 34 minutes after the execution", change: attemptedAfter(34 * time.Minute), want: grades{"job:export": "LIVE"}},
	{name: "an attempt in plain English came 36 minutes after the execution", change: attemptedAfter(36 * time.Minute), want: grades{"job:export": "WARNING overdue"}},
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
		name:   "a trigger calls a hash, and no service has one",
		change: onNightly(func(_ *world, j *sim.SchedulerJob) { j.URI = "https://api-k3x9q2-ew.a.run.app/" }),
		want:   grades{"scheduler:nightly": "INCONCLUSIVE"},
	},
	{
		name:   "a trigger calls a service, and services cannot be listed",
		change: withheld("run.services.list", calling(func(*world) string { return "https://api-k3x9q2-ew.a.run.app/" })),
		want:   grades{"scheduler:nightly": "INCONCLUSIVE"},
	},
	{
		name:   "a trigger calls a service by a number that cannot be checked",
		change: withheld("resourcemanager.projects.get", calling(func(w *world) string { return "https://gone-" + w.Number + ".europe-west1.run.app/" })),
		want:   grades{"scheduler:nightly": "INCONCLUSIVE"},
	},
	{
		name: "a trigger starts a job by a number that cannot be checked",
		change: withheld("resourcemanager.projects.get", calling(func(w *world) string {
			return "https://run.googleapis.com/v2/projects/" + w.Number + "/locations/europe-west1/jobs/gone:run"
		})),
		want: grades{"scheduler:nightly": "INCONCLUSIVE"},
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
		says:   texts{"job:export": {"failed; exit 1"}},
	},
	{
		name: "a job fails, and its executions are denied",
		change: func(w *world) {
			w.Job("export").Executions[0].Failure = "exit 1"
			w.Cloud.Inject(sim.OnRoute("run.executions.list"), sim.Denied())
		},
		want: grades{"job:export": "RED failed"},
	},
	{
		name: "a job fails, and another execution ends before its reason is read",
		change: func(w *world) {
			w.Job("export").Executions[0].Failure = "exit 1"
			w.Cloud.Inject(sim.OnRoute("run.executions.list"), sim.Canned(sim.JSON(200, `{"executions":[{"name":"export-later",
				"completionTime":"2100-01-01T00:00:00Z","conditions":[{"type":"Completed","state":"CONDITION_FAILED","message":"exit 2"}]}]}`)))
		},
		want: grades{"job:export": "RED failed"},
		then: func(w *world, file *probes.File) {
			if row, _ := file.Row("job:export"); strings.Contains(row.Findings[0].Summary, "exit 2") {
				w.T.Errorf("it has the reason of another execution: %s", row.Findings[0].Summary)
			}
		},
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
	{name: "the first execution is running", change: func(w *world) { w.Job("export").Executions[0].Finished = time.Time{} }, want: grades{"job:export": "INCONCLUSIVE"}},
	{
		name: "an execution ended without an outcome",
		change: func(w *world) {
			w.Job("export").Executions[0].Finished = time.Time{}
			ended := `{"executions":[{"name":"export-1","completionTime":"` + w.Ago(day).Format(time.RFC3339) + `"}]}`
			w.Cloud.Inject(sim.OnRoute("run.executions.list"), sim.Canned(sim.JSON(200, ended)))
		},
		want: grades{"job:export": "INCONCLUSIVE"},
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
