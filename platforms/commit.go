package platforms

import "strings"

// commitKeys are the labels and variables in which pipelines record the commit.
var commitKeys = []string{"commit-sha", "git-sha", "git-commit", "commit", "org.opencontainers.image.revision", "COMMIT_SHA", "GIT_SHA", "GIT_COMMIT"}

// CommitIn returns the commit that labels, annotations or variables record, or "".
func CommitIn(values map[string]string) string {
	for _, key := range commitKeys {
		if value := values[key]; value != "" {
			return value
		}
	}
	return ""
}

// TagsOf returns the tag of an image reference, if it has one.
func TagsOf(image string) []string {
	name, _, _ := strings.Cut(image, "@")
	if _, tag, ok := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":"); ok {
		return []string{tag}
	}
	return nil
}
