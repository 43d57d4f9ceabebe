package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// File is something that a job wrote.
type File struct {
	Path     string
	Size     int64 // of a folder: the sum of its files
	Modified time.Time
}

// Newest returns up to limit matches of a glob, newest first. A folder that may
// not be read is an error, where filepath.Glob would report no match.
func Newest(glob string, limit int) ([]File, error) {
	paths, err := filepath.Glob(glob)
	if err != nil {
		return nil, fmt.Errorf("pattern %s: %w", glob, err)
	}
	if len(paths) == 0 {
		return nil, readable(glob)
	}
	files := make([]File, 0, len(paths))
	for _, path := range paths {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a dangling link, or rotated away since the glob
		}
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: path, Modified: info.ModTime()})
	}
	slices.SortFunc(files, func(a, b File) int { return b.Modified.Compare(a.Modified) })
	files = files[:min(len(files), limit)]
	for i := range files {
		if files[i].Size, err = sizeOf(files[i].Path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// readable tries the deepest folder of glob that has no wildcard.
func readable(glob string) error {
	dir := filepath.Dir(glob)
	for strings.ContainsAny(dir, "*?[") {
		dir = filepath.Dir(dir)
	}
	if _, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func sizeOf(path string) (int64, error) {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return 0, err
	}
	var total int64
	err = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}
