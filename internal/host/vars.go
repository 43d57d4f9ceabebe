// Package host is the checkup's view of the machine it runs on: variables,
// files that jobs write, and child programs. It is the only user of os/exec.
package host

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Vars is an environment. It is passed as a value, never read from the process,
// so that each project of a fleet has its own.
type Vars map[string]string

// ProcessVars returns a copy of this process's environment.
func ProcessVars() Vars {
	vars := Vars{}
	for _, pair := range os.Environ() {
		if name, value, ok := strings.Cut(pair, "="); ok {
			vars[name] = value
		}
	}
	return vars
}

// With returns a copy of v in which the values of other win.
func (v Vars) With(other Vars) Vars {
	merged := make(Vars, len(v)+len(other))
	maps.Copy(merged, v)
	maps.Copy(merged, other)
	return merged
}

// Without returns a copy of v that lacks the named variables.
func (v Vars) Without(names ...string) Vars {
	kept := v.With(nil)
	for _, name := range names {
		delete(kept, name)
	}
	return kept
}

// Only returns the named variables that are set.
func (v Vars) Only(names ...string) Vars {
	kept := Vars{}
	for _, name := range names {
		if value, ok := v[name]; ok {
			kept[name] = value
		}
	}
	return kept
}

// Minimal returns what any program needs to start, and nothing that is secret.
func (v Vars) Minimal() Vars {
	return v.Only("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")
}

// Expand replaces a leading ~ in path with the home folder.
func (v Vars) Expand(path string) string {
	if v["HOME"] != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(v["HOME"], path[1:])
	}
	return path
}

// Find looks for a program on PATH, then at each of the fallback paths. Relative
// PATH entries are passed over: they would run whatever the current folder holds.
func (v Vars) Find(program string, fallbacks ...string) (string, bool) {
	var candidates []string
	if strings.ContainsRune(program, filepath.Separator) {
		candidates = append(candidates, v.Expand(program))
	} else {
		for _, dir := range filepath.SplitList(v["PATH"]) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, program))
			}
		}
	}
	for _, path := range fallbacks {
		if path = v.Expand(path); filepath.IsAbs(path) {
			candidates = append(candidates, path)
		}
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path, true
		}
	}
	return "", false
}

// List returns NAME=value pairs, sorted. It is never nil, which os/exec would
// take as leave to pass on the whole of this process's environment.
func (v Vars) List() []string {
	pairs := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+"="+v[name])
	}
	return pairs
}
