package currency

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/gitrepo"
	"github.com/cloud-checkup/cloud-checkup/internal/need"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// branch is the line of commits that should be deployed.
type branch struct {
	repo    *gitrepo.Repo
	name    string
	tips    []string // its own, and its upstream's
	fetched time.Time
}

type commit struct {
	hash    string
	time    time.Time
	subject string
}

// lag is how far a deployed commit trails the branch.
type lag struct {
	commit    string
	source    string // what named the commit
	waiting   []commit
	offBranch bool
}

func readBranch(ctx context.Context, env *probes.Env) (*branch, error) {
	return probes.Once(env, "branch", func() (*branch, error) {
		repo, err := gitrepo.Open(ctx, env.Manifest.Repo, env.Vars)
		if err != nil {
			return nil, err
		}
		b := &branch{repo: repo, name: env.Manifest.Branch, fetched: repo.LastFetch(ctx)}
		if b.name == "" {
			b.name = repo.MainBranch(ctx)
		}
		for _, ref := range []string{b.name, b.name + "@{upstream}", "refs/remotes/origin/" + b.name} {
			tip, err := repo.Resolve(ctx, ref)
			if err != nil {
				return nil, err
			}
			if tip != "" && !slices.Contains(b.tips, tip) {
				b.tips = append(b.tips, tip)
			}
		}
		if len(b.tips) == 0 {
			return nil, need.New("the repository has no branch "+b.name, "correct branch in the manifest")
		}
		return b, nil
	})
}

// resolve returns the commit that an abbreviation stands for, or "".
func (b *branch) resolve(ctx context.Context, env *probes.Env, abbreviation string) (string, error) {
	return probes.Once(env, "commit "+abbreviation, func() (string, error) { return b.repo.Resolve(ctx, abbreviation) })
}

// since lists the commits after deployed that touch paths. It follows first
// parents only, so that a merged change waits from its merge and not from the
// day it was written.
func (b *branch) since(ctx context.Context, env *probes.Env, deployed string, paths []string) (lag, error) {
	return probes.Once(env, fmt.Sprint(deployed, paths), func() (lag, error) {
		pathspec, err := b.pathspec(ctx, env, paths)
		if err != nil {
			return lag{}, err
		}
		lines, logErr := b.repo.Git(ctx, "log", slices.Concat([]string{"--first-parent", "--format=%H %ct %s", "^" + deployed}, b.tips, []string{"--"}, pathspec)...)
		ahead, aheadErr := b.repo.Git(ctx, "rev-list", slices.Concat([]string{"--max-count=1", deployed, "--not"}, b.tips)...)
		result := lag{commit: deployed, offBranch: ahead != ""}
		for line := range strings.Lines(lines) {
			hash, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			stamp, subject, _ := strings.Cut(rest, " ")
			seconds, _ := strconv.ParseInt(stamp, 10, 64) // a commit with no time has waited long
			result.waiting = append(result.waiting, commit{hash: hash, time: time.Unix(seconds, 0), subject: subject})
		}
		return result, cmp.Or(logErr, aheadErr)
	})
}

func (b *branch) pathspec(ctx context.Context, env *probes.Env, paths []string) ([]string, error) {
	if len(paths) == 0 {
		pathspec := []string{".", ":(exclude,glob,icase)**/*.md"}
		reports, _ := filepath.EvalSymlinks(env.Manifest.ReportDir) // the root is given without links
		if within, err := filepath.Rel(b.repo.Root, cmp.Or(reports, env.Manifest.ReportDir)); err == nil && filepath.IsLocal(within) && within != "." {
			pathspec = append(pathspec, ":(exclude,literal)"+within)
		}
		return pathspec, nil
	}
	// A mistyped path would match no commit, and so never be behind.
	for _, path := range paths {
		touched, err := b.repo.Git(ctx, "rev-list", slices.Concat([]string{"--max-count=1"}, b.tips, []string{"--", path})...)
		if err != nil || touched == "" {
			return nil, cmp.Or(err, need.New("no commit on "+b.name+" has ever touched "+path, "correct paths in the manifest; they start at the repository's root"))
		}
	}
	return paths, nil
}
