package pipeline_test

import (
	"os"
	"runtime"
	"time"
)

const (
	unitSucceeded = "LoadState=loaded ActiveState=inactive SubState=dead Result=success ExecMainCode=1 ExecMainStatus=0"
	unitNeverRan  = "LoadState=loaded ActiveState=inactive SubState=dead Result=success ExecMainCode=0 ExecMainStatus=0"
	timerActive   = "Id=dump.timer LoadState=loaded ActiveState=active"
)

// systemd answers with these properties, once its bus can be found.
func systemd(service, timer string) func(*world) {
	return func(w *world) {
		if runtime.GOOS == "darwin" {
			w.T.Skip("launchd comes first on macOS")
		}
		w.Manifest = "local_jobs: [dump]"
		w.Program("systemctl", `[ -n "$XDG_RUNTIME_DIR" ] || { echo "Failed to connect to bus: No medium found" >&2; exit 1; }
case $3 in *.timer) printf '%s\n' `+timer+`;; *) printf '%s\n' `+service+`;; esac`)
	}
}

func launchd(rows string) func(*world) {
	return func(w *world) {
		w.Manifest = "local_jobs: [dump]"
		w.Program("launchctl", `printf 'PID\tStatus\tLabel\n-\t0\tdump.other\n`+rows+`\n'`)
	}
}

func writing(service, content string, age time.Duration) func(*world) {
	return func(w *world) {
		systemd(service, timerActive)(w)
		w.Manifest = "local_jobs: [{name: dump, writes: backups/*.gz}]"
		if err := os.Chtimes(w.Write("backups/new.gz", content), time.Time{}, w.Ago(age)); err != nil {
			w.T.Fatal(err)
		}
	}
}

func localJob(grade string) grades { return grades{"local-job:dump": grade} }

var localScenarios = []scenario{
	{name: "a unit succeeded, seen from cron", change: systemd(unitSucceeded, timerActive), want: localJob("LIVE")},
	{name: "a unit is missing and says success", change: systemd("LoadState=not-found Result=success ExecMainStatus=0", "LoadState=not-found"), want: localJob("RED not-loaded")},
	{name: "a unit exited 3", change: systemd("LoadState=loaded ActiveState=failed Result=exit-code ExecMainCode=1 ExecMainStatus=3", timerActive), want: localJob("RED failed")},
	{name: "a unit has no run on record", change: systemd(unitNeverRan, timerActive), want: localJob("INCONCLUSIVE")},
	{name: "a unit's timer is stopped", change: systemd(unitSucceeded, "Id=dump.timer LoadState=loaded ActiveState=inactive"), want: localJob("WARNING timer")},
	{name: "systemctl prints nonsense", change: systemd("hello", "hello"), want: localJob("INCONCLUSIVE")},
	{
		name: "no user manager runs",
		change: func(w *world) {
			systemd("", "")(w)
			w.Program("systemctl", `echo "Failed to connect to bus: No such file or directory" >&2; exit 1`)
		},
		want: localJob("INCONCLUSIVE"),
	},
	{name: "fresh output stands in for a forgotten run", change: writing(unitNeverRan, "data", time.Hour), want: localJob("LIVE")},
	{name: "a job's output is nearly stale", change: writing(unitSucceeded, "data", 25*time.Hour), want: localJob("LIVE")},
	{name: "a job's output is empty", change: writing(unitSucceeded, "", time.Hour), want: localJob("RED no-output")},
	{name: "a job's output is stale", change: writing(unitSucceeded, "data", 27*time.Hour), want: localJob("WARNING stale")},
	{name: "a job's output is from the future", change: writing(unitSucceeded, "data", -61*time.Minute), want: localJob("INCONCLUSIVE")},
	{name: "a job's output is from a clock that is a little ahead", change: writing(unitSucceeded, "data", -59*time.Minute), want: localJob("LIVE")},
	{
		name: "a job's output cannot be listed",
		change: func(w *world) {
			systemd(unitSucceeded, timerActive)(w)
			w.Write("backups", "a file, where a folder should be")
			w.Manifest = "local_jobs: [{name: dump, writes: backups/*.gz}]"
		},
		want: localJob("INCONCLUSIVE"),
	},
	{
		name: "a job has no output",
		change: func(w *world) {
			systemd(unitSucceeded, timerActive)(w)
			w.Manifest = "local_jobs: [{name: dump, writes: backups/*.gz}]"
		},
		want: localJob("RED no-output"),
	},
	{name: "an agent exited 0", change: launchd(`-\t0\tdump`), want: localJob("LIVE")},
	{name: "an agent exited 78", change: launchd(`-\t78\tdump`), want: localJob("RED failed")},
	{name: "an agent runs again after a signal", change: launchd(`412\t-9\tdump`), want: localJob("WARNING failed")},
	{name: "an agent is not loaded", change: launchd(""), want: localJob("RED not-loaded")},
}
