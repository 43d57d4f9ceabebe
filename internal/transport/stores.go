package transport

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The APIs of the data stores.
var (
	BigQuery  = google("bigquery", "BIGQUERY").under("bigquery/v2/")
	CloudSQL  = google("sqladmin", "SQL")
	Firestore = google("firestore", "FIRESTORE")
)

// under gives an API whose endpoint ends in a path. As gcloud does, it adds the
// path to an override that is a bare host, and takes any other as it is.
func (a API) under(base string) API {
	a.base, a.endpoint = base, a.endpoint+base
	return a
}

const (
	inDatabase = "v1/" + inProject + "databases/*"
	inDataset  = inProject + "datasets/*"
)

var storeReads = []Read{
	get(CloudSQL, "v1/"+inProject+"instances/*", "cloudsql.instances.get", "cloudsql.viewer", "name", "state"),
	get(CloudSQL, "v1/"+inProject+"instances/*/databases/*", "cloudsql.databases.get", "cloudsql.viewer", "name"),
	list(CloudSQL, "v1/"+inProject+"instances/*/backupRuns", "cloudsql.backupRuns.list", "cloudsql.viewer", "items", "kind"),

	list(Firestore, inDatabase+"/documents:listCollectionIds", "datastore.entities.list", "datastore.viewer", "collectionIds").post(),
	get(Firestore, inDatabase+"/documents:runQuery", "datastore.entities.get", "datastore.viewer", "document", "readTime", "done").post().streamed(),
	get(Firestore, inDatabase+"/documents:runAggregationQuery", "datastore.entities.list", "datastore.viewer", "result", "readTime").post().streamed(),
	get(Firestore, inDatabase, "datastore.databases.getMetadata", "datastore.viewer", "name"),
	list(Firestore, inDatabase+"/backupSchedules", "datastore.backupSchedules.list", "datastore.backupSchedulesViewer", "backupSchedules"),
	list(Firestore, "v1/"+inProject+"locations/-/backups", "datastore.backups.list", "datastore.backupsViewer", "backups"),

	get(BigQuery, inDataset, "bigquery.datasets.get", "bigquery.metadataViewer", "datasetReference", "id"),
	list(BigQuery, inDataset+"/tables", "bigquery.tables.list", "bigquery.metadataViewer", "tables", "kind", "etag", "totalItems"),
	get(BigQuery, inDataset+"/tables/*", "bigquery.tables.get", "bigquery.metadataViewer", "tableReference", "id"),
	get(BigQuery, inProject+"queries", "bigquery.jobs.create", "bigquery.jobUser", "jobComplete").post().onlyWith(cappedSelect),

	get(Atlas, inAtlasProject+"clusters/*", atlasPermission, "", "name").inAtlas(),
	get(Atlas, inAtlasProject+"clusters/*/backup/snapshots", atlasPermission, "", "results").inAtlas(),
	get(Atlas, inAtlasProject+"clusters/*/backup/snapshots/shardedClusters", atlasPermission, "", "results").inAtlas(),
	get(Atlas, inAtlasProject+"flexClusters/*/backup/snapshots", atlasPermission, "", "results").inAtlas(),
}

// streamed marks a read whose reply is a JSON array of messages.
func (r Read) streamed() Read {
	r.stream = true
	return r
}

// flawInStream is flawIn for an array. A stream that fails midway has already
// said 200, and ends in an element that holds the error.
func (r *Read) flawInStream(body []byte) string {
	var messages []json.RawMessage
	if err := json.Unmarshal(body, &messages); err != nil || len(messages) == 0 {
		return "it is not a whole JSON array of results"
	}
	message := Read{fields: r.fields}
	for _, content := range messages {
		if message.flawIn(content) != "" {
			return "it broke off, or holds something other than results"
		}
	}
	return ""
}

// onlyWith marks a request that is a read only if its body passes.
func (r Read) onlyWith(accepts func(body []byte) bool) Read {
	r.accepts = accepts
	return r
}

// MaxBytesBilled is the most that one BigQuery query may scan.
const MaxBytesBilled = 1 << 30

// queryToken matches a quoted name, a number, an empty string, punctuation or, in its group, a word.
var queryToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[\\pL\\pM\\pN_.: -]+`|-?[0-9]+|''|[ (),<>=]|([A-Z_]+)")
})

var queryWords = []string{
	"SELECT", "FROM", "WHERE", "AS", "OR", "IS", "NULL", "IF", "MAX", "COUNTIF", "CAST", "TIMESTAMP", "DATE", "DATETIME",
	"TIMESTAMP_SECONDS", "UNIX_SECONDS", "_PARTITIONTIME",
}

// cappedSelect accepts a query that is one SELECT, in a few known words, with a
// cap on its cost. The path alone proves nothing: it runs any SQL, DROP included.
func cappedSelect(body []byte) bool {
	var request struct {
		Query     string `json:"query"`
		Legacy    *bool  `json:"useLegacySql"`
		MaxBilled int64  `json:"maximumBytesBilled,string"`
	}
	if json.Unmarshal(body, &request) != nil || request.Legacy == nil || *request.Legacy || request.MaxBilled <= 0 || request.MaxBilled > MaxBytesBilled {
		return false
	}
	known := 0
	for _, token := range queryToken().FindAllStringSubmatch(request.Query, -1) {
		if word := token[1]; word == "" || slices.Contains(queryWords, word) {
			known += len(token[0])
		}
	}
	return strings.HasPrefix(request.Query, "SELECT ") && known == len(request.Query)
}
