package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
)

// GcloudLog is the file, beside the stand-in, with one line of arguments a call.
const GcloudLog = "gcloud.log"

const loginsFile = "gcloud.logins"

// gcloudScript uses shell builtins only, so it needs no PATH. Neither it nor the
// logins file holds a whole token, so a search for leaks may pass over them.
const gcloudScript = `#!/bin/sh
dir=%s
printf '%%s\n' "$*" >>"$dir/` + GcloudLog + `"
fail() { printf 'ERROR: (gcloud) %%s\n' "$1" >&2; exit 1; }
account= previous= words=
for arg; do
	case $previous/$arg in
	--account/*) account=$arg ;;
	--audiences/*) ;;
	*/--account=*) account=${arg#--account=} ;;
	*/-*) ;;
	*) words="$words $arg" ;;
	esac
	previous=$arg
done
case $words in
" auth print-access-token") prefix=%s suffix=%s
	if [ -n "$CLOUDSDK_AUTH_ACCESS_TOKEN" ]; then printf '%%s\n' "$CLOUDSDK_AUTH_ACCESS_TOKEN"; exit 0; fi ;;
" auth print-identity-token") prefix=%s suffix=%s ;;
*) fail "The simulated gcloud does not know this command:$words" ;;
esac
while read -r name secret; do
	[ "$name" = "$account" ] || continue
	[ -n "$secret" ] || fail "There was a problem refreshing your current auth tokens: Reauthentication failed. cannot prompt during non-interactive execution."
	printf '%%s\n' "$prefix$secret$suffix"
	exit 0
done <"$dir/` + loginsFile + `"
fail "Your current active account [$account] does not have any valid credentials"
`

// WriteGcloud writes a stand-in for gcloud into dir. It mints this cloud's
// tokens for the projects' accounts, and for any that Token was asked about.
func (c *Cloud) WriteGcloud(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	script := fmt.Sprintf(gcloudScript, host.ShellWord(dir), accessToken.prefix, accessToken.suffix, idToken.prefix, idToken.suffix)
	if err := writeProgram(filepath.Join(dir, "gcloud"), script); err != nil {
		return err
	}
	c.logins.mu.Lock()
	defer c.logins.mu.Unlock()
	c.logins.gcloudDirs = append(c.logins.gcloudDirs, dir)
	return c.logins.publish(dir)
}

// writeProgram holds off forks, since a child that inherits the open file would
// make it "busy" to run.
func writeProgram(path, script string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(script), 0o700) //nolint:gosec // It is a program.
}

// publish tells the stand-in in dir what to mint. A revoked login has no secret.
func (s *logins) publish(dir string) error {
	var lines []byte
	for account, l := range s.byAccount {
		if l.revoked {
			lines = fmt.Appendln(lines, account)
		} else {
			lines = fmt.Appendln(lines, account, l.secret)
		}
	}
	path := filepath.Join(dir, loginsFile)
	if err := os.WriteFile(path+".new", lines, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
