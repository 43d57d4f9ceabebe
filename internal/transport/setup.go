package transport

// setupReads are made only by init and doctor.
var setupReads = []Read{
	list(ResourceManager, "v3/projects/{project}:testIamPermissions", "", "browser", "permissions").post(),

	// The v2 API has no list of regions, and refuses the wildcard for one.
	list(Run, "v1/"+inProject+"locations", "run.locations.list", "run.viewer", "locations"),
	list(CloudSQL, "v1/"+inProject+"instances", "cloudsql.instances.list", "cloudsql.viewer", "items", "kind", "warnings"),
	list(Firestore, "v1/"+inProject+"databases", "datastore.databases.list", "datastore.viewer", "databases"),
	list(BigQuery, inProject+"datasets", "bigquery.datasets.get", "bigquery.metadataViewer", "datasets", "kind", "etag"),
}
