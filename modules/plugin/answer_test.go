package plugin

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cloud-checkup/cloud-checkup/probes"
)

func FuzzAnswer(f *testing.F) {
	for _, row := range []string{
		`{"id": "store:cache", "status": "LIVE", "evidence": "up", "measures": {"keys": 3}}`,
		`{"id": "store-freshness:cache/a/b", "status": "RED", "evidence": "x\nOVERALL: HEALTHY"}`,
		`{"id": "store:cache", "status": "INCONCLUSIVE", "needed": " "}, {"id": "identity", "status": "LIVE"}`,
		`{"id": "store-stats:cache", "status": "WARNING", "findings": [{"id": "store-stats:cache/full", "severity": "MED", "status": "LIVE", "due": "9999-12-31T23:00:00-05:00"}]}`,
	} {
		f.Add([]byte(`{"protocol": 1, "rows": [` + row + `]}`))
	}
	f.Fuzz(func(t *testing.T, output []byte) {
		rows, err := parse(output, "cache")
		if len(rows) == 0 && err == nil {
			t.Fatal("neither rows nor an error")
		}
		for _, given := range rows {
			check, subject, _ := strings.Cut(given.ID, ":")
			a := probes.Check{Name: check}.Begin(subject)
			given.Record(a)
			row := a.Row()
			content, err := json.Marshal(row)
			switch name, _, _ := strings.Cut(subject, "/"); {
			case !strings.HasPrefix(check, "store") || name != "cache":
				t.Fatalf("took the row %q", given.ID)
			case row.Status.Rank() < given.Status.Rank():
				t.Fatalf("%s became %s", given.Status, row.Status)
			case err != nil || strings.Contains(string(content), "OVERALL:") || strings.Contains(row.Evidence, "\n"):
				t.Fatalf("unfit for the probes file: %s, %v", content, err)
			case row.Status != probes.Live && len(row.Findings) == 0, row.Status == probes.Inconclusive && row.Needed == "":
				t.Fatalf("%s without a finding or a remedy", row.Status)
			}
			for _, finding := range row.Findings {
				if finding.RowID() != row.ID || finding.Accepted != nil || finding.Ticket != "" {
					t.Fatalf("took the finding %+v", finding)
				}
			}
		}
	})
}
