package telemetry

import (
	"slices"
	"strings"

	"github.com/cloud-checkup/cloud-checkup/internal/logfilter"
)

var allSeverities = append([]string{"DEFAULT", "DEBUG", "INFO", "NOTICE", "WARNING"}, errorSeverities...)

// Kind is what is known beforehand about the entries that a search is after,
// which is enough to tell that most exclusions cannot match them.
type Kind struct {
	scope      Scope // a nil Source is any resource
	severities []string
	log        string // empty for the application's own logs, which can have any name
}

// AppErrors is the kind of a service's application errors.
func AppErrors(scope Scope) Kind { return Kind{scope: scope, severities: errorSeverities} }

// ErrorsIn is the kind of the errors in one of Google's logs, such as the request log.
func ErrorsIn(scope Scope, log string) Kind {
	return Kind{scope: scope, severities: errorSeverities[:1], log: log}
}

// Matching returns the kinds of entry that filter can select, among the scopes'
// if it can select any of theirs.
func Matching(project string, filter logfilter.Expr, scopes []Scope) []Kind {
	var kinds []Kind
	for _, scope := range scopes {
		kind := Kind{scope: scope}
		for _, severity := range allSeverities {
			if filter.Eval(func(term logfilter.Term) logfilter.Truth { return kind.decide(project, severity, term) }) != logfilter.False {
				kind.severities = append(kind.severities, severity)
			}
		}
		if len(kind.severities) > 0 {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return []Kind{{severities: allSeverities}}
	}
	return kinds
}

// decide says whether term holds of every entry of the kind, of none, or may.
func (k Kind) decide(project, severity string, term logfilter.Term) logfilter.Truth {
	label, isLabel := strings.CutPrefix(term.Field, "resource.labels.")
	switch {
	case term.Field == "severity":
		return holds(term, severity)
	case term.Field == "log_id" && len(term.Args) == 1:
		return k.decideLog(project, logfilter.Term{Field: "logName", Op: "=", Value: logName(project, logID(term.Args[0]))})
	case term.Field == "logName" || term.Field == "log_name":
		return k.decideLog(project, term)
	case k.scope.Source == nil:
		return logfilter.Unknown
	case term.Field == "resource.type":
		return holds(term, k.scope.Source.ResourceType)
	case isLabel && k.scope.Labels[label] != "":
		return holds(term, k.scope.Labels[label])
	case term.Field == "httpRequest.status" && slices.Contains(errorSeverities, severity):
		return k.decideStatus(term)
	default:
		return logfilter.Unknown
	}
}

func (k Kind) decideLog(project string, term logfilter.Term) logfilter.Truth {
	if k.log != "" {
		return holds(term, logName(project, k.log))
	}
	// Only a term about one of Google's other logs says anything about the application's.
	var requestLogs []string
	if k.scope.Source != nil {
		for _, id := range k.scope.Source.RequestLogs {
			requestLogs = append(requestLogs, logName(project, id))
		}
	}
	aboutRequests := term.Op != "=~" && slices.ContainsFunc(requestLogs, term.Holds)
	if !aboutRequests && !strings.Contains(term.Value, "googleapis.com") {
		return logfilter.Unknown
	}
	var names []string
	for _, id := range []string{"stdout", "stderr", "run.googleapis.com/stdout", "run.googleapis.com/stderr", "run.googleapis.com/varlog/system", "appengine.googleapis.com/stdout", "appengine.googleapis.com/stderr"} {
		names = append(names, logName(project, id))
	}
	if k.inRequests() {
		names = append(names, requestLogs...)
	}
	return holds(term, names...)
}

// inRequests reports whether the entry of a request that succeeded can be of the kind.
func (k Kind) inRequests() bool {
	return k.log == "" && k.scope.Source != nil && k.scope.Source.RequestsHoldErrors
}

// An error's status is 5xx. An application's entry may also have none.
func (k Kind) decideStatus(term logfilter.Term) logfilter.Truth {
	truth := holds(term, "500", "501", "502", "503", "504")
	if truth == logfilter.True && k.log == "" || k.inRequests() {
		return logfilter.Unknown
	}
	return truth
}

// holds decides term for a field that has one of the values.
func holds(term logfilter.Term, values ...string) logfilter.Truth {
	switch {
	case !slices.ContainsFunc(values, term.Holds):
		return logfilter.False
	case slices.ContainsFunc(values, func(value string) bool { return !term.Holds(value) }):
		return logfilter.Unknown
	default:
		return logfilter.True
	}
}
