package sim

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

const (
	requestCount  = "run.googleapis.com/request_count"
	instanceTime  = "run.googleapis.com/container/billable_instance_time"
	logEntryCount = "logging.googleapis.com/log_entry_count"

	// Steady use reaches back over two of any likely review window.
	steadyHours = 200 * 24
)

// Requests is a number of like requests to a service.
type Requests struct {
	Count      int
	Age        time.Duration // of the newest
	Every      time.Duration
	Status     int
	URL        string // a bare path is one of the project's site; "/" if unset
	UserAgent  string
	NoInstance bool // they reached no container, so only the logs have them
}

// AddRequests adds requests to the service's request log and its metrics.
func (s *Service) AddRequests(r Requests) {
	s.project.Logs = append(s.project.Logs, s.requestLog(r))
	if !r.NoInstance {
		s.project.Metrics = append(s.project.Metrics, s.requestMetric(r))
	}
}

// Add5xx adds requests for / that the container answered with 500.
func (s *Service) Add5xx(count int, age time.Duration) {
	s.AddRequests(Requests{Count: count, Age: age, Status: http.StatusInternalServerError})
}

// AddErrors adds lines at ERROR to the service's stderr. Edit the entry for
// another severity or payload, or set Every to spread the lines out.
func (s *Service) AddErrors(count int, age time.Duration, text string) *LogEntry {
	entry := &LogEntry{
		At: s.project.Ago(age), Count: count, Resource: s.resource(),
		Log: "run.googleapis.com/stderr", Severity: "ERROR", Text: text,
	}
	s.project.Logs = append(s.project.Logs, entry)
	return entry
}

// AddInstanceHours bills the service for more than its steady use.
func (s *Service) AddInstanceHours(hours float64, age time.Duration) {
	s.project.Metrics = append(s.project.Metrics, &Metric{
		Type: instanceTime, Resource: s.resource(), At: s.project.Ago(age), Count: 1, Value: hours * time.Hour.Seconds(), Double: true,
	})
}

// Idle takes away the service's steady traffic and instances.
func (s *Service) Idle() { s.RequestsPerHour, s.Instances = 0, 0 }

func (s *Service) resource() Resource {
	revision := cmp.Or(s.newestReady(), s.Newest())
	return Resource{Type: "cloud_run_revision", Labels: map[string]string{
		"project_id": s.project.ID, "location": s.Region,
		"service_name": s.Name, "configuration_name": s.Name, "revision_name": revision.Name,
	}}
}

func (s *Service) steadyRequests() Requests {
	every := time.Hour / time.Duration(max(1, s.RequestsPerHour))
	return Requests{Count: s.RequestsPerHour * steadyHours, Age: every / 2, Every: every, Status: http.StatusOK}
}

func (s *Service) steadyInstances() *Metric {
	return &Metric{
		Type: instanceTime, Resource: s.resource(), Value: s.Instances * time.Minute.Seconds(), Double: true,
		At: s.project.Ago(time.Minute / 2), Count: steadyHours * 60, Every: time.Minute,
	}
}

func (s *Service) requestLog(r Requests) *LogEntry {
	entry := &LogEntry{
		At: s.project.Ago(r.Age), Count: r.Count, Every: r.Every, Resource: s.resource(),
		Log: "run.googleapis.com/requests", Severity: "INFO",
		Request: &HTTPRequest{URL: cmp.Or(r.URL, "/"), Status: r.Status, UserAgent: cmp.Or(r.UserAgent, "Mozilla/5.0")},
	}
	if r.Status >= http.StatusInternalServerError {
		entry.Severity = "ERROR"
	} else if r.Status >= http.StatusBadRequest {
		entry.Severity = "WARNING"
	}
	if r.NoInstance {
		entry.Text = "The request was aborted because there was no available instance."
	}
	return entry
}

func (s *Service) requestMetric(r Requests) *Metric {
	return &Metric{
		Type: requestCount, Resource: s.resource(), At: s.project.Ago(r.Age), Count: r.Count, Every: r.Every, Value: 1,
		Labels: map[string]string{"response_code": strconv.Itoa(r.Status), "response_code_class": strconv.Itoa(r.Status/100) + "xx"},
	}
}
