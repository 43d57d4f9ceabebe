package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
	"github.com/cloud-checkup/cloud-checkup/internal/manifest"
	"github.com/cloud-checkup/cloud-checkup/internal/phrase"
)

// Prefixes of variables that change how a run connects. They are not carried,
// because they may hold a secret or are too many for a cron line.
var connectionVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ANTHROPIC_", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_",
	"CLOUDSDK_API_ENDPOINT_OVERRIDES_", "CC_TOKENINFO_URL", "CC_ATLAS_URL",
}

// Gaps warns of what the scheduled run will lack. Both sets of variables include
// the env files: manual is a run's from this shell, scheduled the scheduler's.
func Gaps(m *manifest.Manifest, manual, scheduled host.Vars) []string {
	where := "a file that env_file or --env-file names"
	if m.EnvFile != "" {
		where = m.EnvFile
	}
	var gaps []string
	require := func(name, consequence string) {
		if name != "" && scheduled[name] == "" {
			gaps = append(gaps, fmt.Sprintf("%s will not be set in the scheduled run, so %s; put it in %s", name, consequence, where))
		}
	}
	if len(m.Slack.Command) == 0 {
		require(m.Slack.WebhookEnv, "nobody will get the verdict")
	}
	require(m.HeartbeatEnv, "no heartbeat will be sent")
	for _, store := range m.DataStores {
		require(store.ConnectionEnv, "the store "+store.Name+" will not be read")
		if store.Atlas != nil {
			require(store.Atlas.ClientIDEnv, "Atlas will not be read")
			require(store.Atlas.ClientSecretEnv, "Atlas will not be read")
		}
	}
	lost := slices.DeleteFunc(slices.Sorted(maps.Keys(manual)), func(name string) bool {
		matters := slices.ContainsFunc(connectionVariables, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) })
		return !matters || manual[name] == "" || scheduled[name] != ""
	})
	if len(lost) > 0 {
		gaps = append(gaps, fmt.Sprintf("set in this shell, but not in the scheduled run: %s; put what it needs in %s", phrase.List(lost, 5), where))
	}
	return gaps
}
