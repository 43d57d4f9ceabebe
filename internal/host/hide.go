package host

import (
	"os"
	"strings"
	"sync"
)

var hiding sync.Mutex

// Hide runs work while the process lacks its variables of that prefix. It is for
// a library that insists on reading them, where a project has variables of its own.
func Hide(prefix string, work func()) {
	hiding.Lock()
	defer hiding.Unlock()
	for name, value := range ProcessVars() {
		if strings.HasPrefix(name, prefix) && os.Unsetenv(name) == nil {
			defer func() { _ = os.Setenv(name, value) }()
		}
	}
	work()
}
