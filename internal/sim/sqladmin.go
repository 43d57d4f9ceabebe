package sim

import (
	"slices"
	"time"

	sqladmin "google.golang.org/api/sqladmin/v1"
)

// SQLInstance is a Cloud SQL instance.
type SQLInstance struct {
	Name, State string
	Stopped     bool
	Primary     string // makes it a replica
	Databases   []string
	DiskGB      int64
	FixedDisk   bool
	DiskUsed    *Metric // in bytes

	BackupsOff, PointInTimeOff bool
	Backups                    []Backup // newest first
}

// Backup is one backup of a store. Its status is in the words of the store's API.
type Backup struct {
	Status string
	Taken  time.Time
}

// weekOfBackups returns a backup for each of the last seven nights.
func (p *Project) weekOfBackups(status string) []Backup {
	backups := make([]Backup, 7)
	for i := range backups {
		backups[i] = Backup{Status: status, Taken: p.Ago(5*time.Hour + time.Duration(i)*day)}
	}
	return backups
}

// AddSQLInstance adds a healthy PostgreSQL instance, with 6 of its 20 GB in use.
func (p *Project) AddSQLInstance(name string) *SQLInstance {
	instance := &SQLInstance{Name: name, State: "RUNNABLE", Databases: []string{"billing"}, DiskGB: 20, FixedDisk: true, Backups: p.weekOfBackups("SUCCESSFUL"), DiskUsed: &Metric{
		Type: "cloudsql.googleapis.com/database/disk/bytes_used", At: p.Now, Count: 60, Every: time.Minute, Value: 6 << 30, Gauge: true,
		Resource: Resource{Type: "cloudsql_database", Labels: map[string]string{"project_id": p.ID, "database_id": p.ID + ":" + name}},
	}}
	p.SQLInstances, p.Metrics = append(p.SQLInstances, instance), append(p.Metrics, instance.DiskUsed)
	return instance
}

func sqlRoutes() []route {
	const instance = "GET /v1/projects/{project}/instances/{instance}"
	return []route{
		many("sqladmin.instances.list", "GET /v1/projects/{project}/instances", "cloudsql.instances.list", listSQLInstances),
		one("sqladmin.instances.get", instance, "cloudsql.instances.get", onSQLInstance(getSQLInstance)),
		one("sqladmin.databases.get", instance+"/databases/{database}", "cloudsql.databases.get", onSQLInstance(getSQLDatabase)),
		many("sqladmin.backupRuns.list", instance+"/backupRuns", "cloudsql.backupRuns.list", onSQLInstance(listBackupRuns)),
	}
}

// on makes a handler that first finds the item that a parameter of the path names.
func on[T any](param string, items func(*Project) []*T, nameOf func(*T) string, handle func(*call, *T) any) handler {
	return func(c *call) any {
		if item := find(items(c.project), func(item *T) bool { return nameOf(item) == c.params[param] }); item != nil {
			return handle(c, item)
		}
		return c.notFound()
	}
}

func onSQLInstance(handle func(*call, *SQLInstance) any) handler {
	return on("instance", func(p *Project) []*SQLInstance { return p.SQLInstances }, func(i *SQLInstance) string { return i.Name }, handle)
}

func getSQLInstance(c *call, i *SQLInstance) any { return c.project.wireSQLInstance(i) }

func (p *Project) wireSQLInstance(i *SQLInstance) *sqladmin.DatabaseInstance {
	wire := &sqladmin.DatabaseInstance{
		Kind: "sql#instance", Name: i.Name, Project: p.ID, Region: Region, State: i.State, DatabaseVersion: "POSTGRES_16",
		Settings: &sqladmin.Settings{
			Tier: "db-custom-1-3840", ActivationPolicy: "ALWAYS", AvailabilityType: "ZONAL", DataDiskSizeGb: i.DiskGB, StorageAutoResize: new(!i.FixedDisk),
			BackupConfiguration: &sqladmin.BackupConfiguration{Enabled: !i.BackupsOff, PointInTimeRecoveryEnabled: !i.BackupsOff && !i.PointInTimeOff},
		},
	}
	if i.Stopped {
		wire.Settings.ActivationPolicy = "NEVER"
	}
	if i.Primary != "" {
		wire.MasterInstanceName = p.ID + ":" + i.Primary
	}
	return wire
}

func getSQLDatabase(c *call, i *SQLInstance) any {
	if name := c.params["database"]; slices.Contains(i.Databases, name) {
		return &sqladmin.Database{Kind: "sql#database", Name: name, Instance: i.Name, Project: c.project.ID}
	}
	return c.notFound()
}

func listBackupRuns(c *call, i *SQLInstance) any {
	backups, next := page(c, i.Backups)
	return &sqladmin.BackupRunsListResponse{Kind: "sql#backupRunsList", NextPageToken: next, Items: each(backups, func(b Backup) *sqladmin.BackupRun {
		return &sqladmin.BackupRun{Instance: i.Name, Type: "AUTOMATED", Status: b.Status, StartTime: stamp(b.Taken.Add(-2 * time.Minute)), EndTime: stamp(b.Taken)}
	})}
}
