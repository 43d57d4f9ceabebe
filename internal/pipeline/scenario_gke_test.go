package pipeline_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"google.golang.org/api/container/v1"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// shop is a Deployment of two pods in the cluster main.
type shop struct {
	*sim.Workload

	w       *world
	cluster *sim.Cluster
}

func onShop(change func(shop)) func(*world) {
	return func(w *world) {
		cluster := w.AddCluster("main")
		s := shop{cluster.AddWorkload(sim.Deployment, "shop", 2), w, cluster}
		s.declare("cluster: main")
		change(s)
	}
}

func (s shop) declare(settings string) {
	s.w.Services = "[{name: shop, platform: gke, " + settings + "}]"
}

func (s shop) crash(pod *sim.Pod) {
	pod.Waiting, pod.Restarts, pod.LastEnded = "CrashLoopBackOff", 40, s.w.Ago(time.Minute)
}

func (s shop) makeEditor(member string) {
	s.w.Bindings = append(s.w.Bindings, sim.Binding{Role: "roles/editor", Member: member})
}

func (s shop) nodeAccount() string {
	return "serviceAccount:" + s.w.Number + "-compute@developer.gserviceaccount.com"
}

func (s shop) useDNS(host string) {
	s.cluster.ControlPlaneEndpointsConfig = &container.ControlPlaneEndpointsConfig{DnsEndpointConfig: &container.DNSEndpointConfig{AllowExternalTraffic: true, Endpoint: host}}
}

func (s shop) cutAfterOne(route string) {
	s.w.Cloud.SetPageSize(1)
	s.w.Cloud.Inject(func(r sim.Request) bool { return r.Route == route && r.PageToken != "" }, sim.Unavailable())
}

func (s shop) list(route, item string) {
	s.w.Cloud.Inject(sim.OnRoute(route), sim.Canned(sim.JSON(200, `{"kind":"List","metadata":{},"items":[`+item+`]}`)))
}

func joiningFor(age time.Duration) func(*world) {
	return onShop(func(s shop) {
		s.list("container.nodes.list", fmt.Sprintf(`{"metadata":{"name":"node-a","creationTimestamp":%[1]q},
			"status":{"conditions":[{"type":"Ready","status":"False","message":"NetworkPluginNotReady","lastTransitionTime":%[1]q}]}}`, s.w.Ago(age).Format(time.RFC3339)))
	})
}

// asStatefulSet has two ready replicas, and a controller that has seen generation 1.
func asStatefulSet(strategy string, updated, generation int) func(*world) {
	return onShop(func(s shop) {
		s.cluster.Workloads = nil
		s.cluster.AddWorkload(sim.StatefulSet, "shop", 2)
		s.list("container.statefulSets.list", fmt.Sprintf(`{"metadata":{"name":"shop","namespace":"default","generation":%d},
			"spec":{"replicas":2,"selector":{"matchLabels":{"app":"shop"}},"updateStrategy":%s},
			"status":{"observedGeneration":1,"replicas":2,"readyReplicas":2,"updatedReplicas":%d}}`, generation, strategy, updated))
	})
}

// shortFor has a new pod on its way, in a Deployment that has lacked replicas for that long.
func shortFor(age time.Duration) func(*world) {
	return onShop(func(s shop) {
		s.AddPod(time.Minute).Unscheduled = true
		s.list("container.deployments.list", fmt.Sprintf(`{"metadata":{"name":"shop","namespace":"default","generation":1},
			"spec":{"replicas":3,"selector":{"matchLabels":{"app":"shop"}}},
			"status":{"observedGeneration":1,"replicas":3,"readyReplicas":2,"updatedReplicas":3,
				"conditions":[{"type":"Available","status":"False","lastTransitionTime":%q}]}}`, s.w.Ago(age).Format(time.RFC3339)))
	})
}

func shopInRepo(change func(repo, shop)) func(*world) {
	return inRepo(func(r repo) { onShop(func(s shop) { change(r, s) })(r.world) })
}

func noTokenToCluster(w *world, _ *probes.File) { wantRequests(w, 0, sim.OnAPI(sim.Kubernetes)) }

func everyShopRow(grade string) grades {
	return grades{"cluster:main": grade, "serving:shop": grade, "pods:shop": grade, "errors:shop": grade, "iam:shop": grade}
}

var gkeScenarios = []scenario{
	{
		name:   "GKE: a healthy Deployment",
		change: onShop(func(s shop) { s.w.Cloud.SetPageSize(1) }),
		want:   everyShopRow("LIVE"),
		says:   texts{"serving:shop": {"2 of 2 replicas ready"}, "cluster:main": {"2 of 2 nodes ready"}, "iam:shop": {"default/shop"}},
	},
	{
		name: "three platforms share a name",
		change: onShop(func(s shop) {
			s.cluster.AddWorkload(sim.StatefulSet, "api", 1).AddErrors(1, day, "only in the cluster")
			s.w.AddAppService("api")
			s.w.Services = "[api, {name: api, platform: app-engine}, {name: api, platform: gke, cluster: main}]"
		}),
		want: grades{"errors:api@cloud-run": "LIVE", "errors:api@app-engine": "LIVE", "errors:api@gke": "WARNING logged", "pods:api@gke": "LIVE", "cost": "LIVE"},
		then: func(w *world, file *probes.File) {
			if notes := strings.Join(file.Notes, "\n"); !strings.Contains(notes, "(gke): shop") {
				w.T.Errorf("the unlisted workload is not mentioned: %s", notes)
			}
		},
	},
	{
		name:   "GKE: one of two pods is in a crash loop",
		change: onShop(func(s shop) { s.crash(s.Pods[0]) }),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING crash-loop"},
		says:   texts{"serving:shop": {"1 of 2", "CrashLoopBackOff"}},
	},
	{
		name:   "GKE: every pod is in a crash loop",
		change: onShop(func(s shop) { s.crash(s.Pods[0]); s.crash(s.Pods[1]) }),
		want:   grades{"serving:shop": "RED not-ready", "pods:shop": "RED crash-loop", "iam:shop": "LIVE"},
	},
	{
		name:   "GKE: scaled to zero",
		change: onShop(func(s shop) { s.Replicas, s.Pods = 0, nil }),
		want:   grades{"serving:shop": "RED stopped", "pods:shop": "INCONCLUSIVE"},
	},
	{
		name:   "GKE: no pod was ever made",
		change: onShop(func(s shop) { s.Pods = nil }),
		want:   grades{"serving:shop": "RED not-ready", "pods:shop": "INCONCLUSIVE"},
	},
	{
		name:   "GKE: the namespace is misspelt",
		change: onShop(func(s shop) { s.declare("cluster: main, namespace: defaults") }),
		want:   grades{"serving:shop": "RED missing", "pods:shop": "INCONCLUSIVE", "errors:shop": "INCONCLUSIVE", "cluster:main": "LIVE"},
	},
	{
		name:   "GKE: the cluster is elsewhere",
		change: onShop(func(s shop) { s.declare("cluster: main, location: europe-west1-b") }),
		want:   grades{"serving:shop": "RED missing", "cluster:main": "RED missing"},
	},
	{
		name: "GKE: two clusters share a name",
		change: onShop(func(s shop) {
			other := s.w.AddCluster("main")
			other.Location, other.Status = "us-east1", "DEGRADED"
			other.AddWorkload(sim.Deployment, "cart", 1)
			s.declare("cluster: main}, {name: cart, platform: gke, cluster: main, location: us-east1")
		}),
		want: grades{"cluster:main@europe-west1": "LIVE", "cluster:main@us-east1": "WARNING degraded", "serving:cart": "LIVE"},
	},
	{
		name: "GKE: a new image cannot be pulled",
		change: onShop(func(s shop) {
			s.Stalled, s.Pods[0].Outdated, s.Pods[1].Outdated = true, true, true
			s.AddPod(day).Waiting = "ImagePullBackOff"
		}),
		want: grades{"serving:shop": "WARNING degraded rollout-failed", "pods:shop": "WARNING image-pull"},
	},
	{name: "GKE: a rollout is under way", change: onShop(func(s shop) { s.Pods[0].Outdated = true }), want: grades{"serving:shop": "INCONCLUSIVE"}},
	{name: "GKE: a rollout is paused", change: onShop(func(s shop) { s.Pods[0].Outdated, s.Paused = true, true }), want: grades{"serving:shop": "WARNING traffic"}},
	{
		name: "GKE: a StatefulSet waits for a pod that cannot start",
		change: onShop(func(s shop) {
			s.cluster.Workloads = nil
			pods := s.cluster.AddWorkload(sim.StatefulSet, "shop", 2).Pods
			pods[0].Outdated, pods[1].Waiting = true, "CreateContainerConfigError"
		}),
		want: grades{"serving:shop": "WARNING degraded rollout-failed", "pods:shop": "WARNING cannot-start"},
	},
	{
		name:   "GKE: the autoscaler has just added a pod",
		change: onShop(func(s shop) { s.Replicas, s.AddPod(570*time.Second).Unscheduled = 3, true }),
		want:   everyShopRow("LIVE"),
	},
	{
		name:   "GKE: a pod has been pending for ten minutes",
		change: onShop(func(s shop) { s.Replicas, s.AddPod(10*time.Minute).Unscheduled = 3, true }),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING pending"},
		says:   texts{"pods:shop": {"Unschedulable"}},
	},
	{name: "GKE: a pod fails its readiness probe", change: onShop(func(s shop) { s.Pods[0].Unready = true }), want: grades{"pods:shop": "WARNING not-ready"}},
	{
		name: "GKE: restarts and an eviction came before the window",
		change: onShop(func(s shop) {
			s.Pods[0].Restarts, s.Pods[0].LastEnded, s.Pods[0].LastReason = 90, s.w.Ago(8*day), "OOMKilled"
			s.AddPod(9 * day).Evicted = s.w.Ago(8 * day)
		}),
		want: everyShopRow("LIVE"),
	},
	{
		name:   "GKE: an old pod restarted yesterday",
		change: onShop(func(s shop) { s.Pods[0].Restarts, s.Pods[0].LastEnded = 90, s.w.Ago(day) }),
		want:   grades{"serving:shop": "LIVE", "pods:shop": "WARNING restarts"},
		says:   texts{"pods:shop": {"at least 1 restart in 7 days"}},
	},
	{
		name: "GKE: a young pod ran out of memory, and another was evicted",
		change: onShop(func(s shop) {
			pod := s.AddPod(2 * day)
			pod.Restarts, pod.LastEnded, pod.LastReason = 3, s.w.Ago(day), "OOMKilled"
			s.Pods[0].Evicted = s.w.Ago(2 * day)
		}),
		want: grades{"serving:shop": "LIVE", "pods:shop": "WARNING evicted oom-killed"},
		says: texts{"pods:shop": {"; 3 restarts in 7 days"}},
	},
	{
		name: "GKE: a sibling with the same label and a longer name is ill",
		change: onShop(func(s shop) {
			worker := s.cluster.AddWorkload(sim.Deployment, "shop-worker", 1)
			worker.App = "shop"
			worker.AddErrors(3, day, "the queue is full")
			s.crash(worker.Pods[0])
			s.declare("cluster: main}, {name: shop-worker, platform: gke, cluster: main")
		}),
		want: grades{"errors:shop": "LIVE", "pods:shop": "LIVE", "serving:shop": "LIVE", "errors:shop-worker": "WARNING logged", "serving:shop-worker": "RED not-ready"},
	},
	{
		name: "GKE: a pod that is gone logged errors",
		change: onShop(func(s shop) {
			s.AddErrors(2, 3*day, "out of stock").Resource.Labels["pod_name"] = "shop-5c4b9ddf6-zr7wq"
		}),
		want: grades{"errors:shop": "WARNING logged"},
	},
	{name: "GKE: a pod has a name of its own", change: onShop(func(s shop) { s.Pods[0].Name = "adopted" }), want: everyShopRow("LIVE")},
	{
		name: "GKE: a pod with a name of its own logs errors",
		change: onShop(func(s shop) {
			s.AddErrors(1, day, "out of stock")
			s.Pods[0].Name = "shop-abc"
			s.AddErrors(2, day, "ERROR no route").Severity = ""
			s.AddErrors(4, day, "of another").Resource.Labels["pod_name"] = "shop-abcd"
		}),
		want: grades{"errors:shop": "WARNING logged no-severity"},
		then: wantCounts("errors:shop", probes.ErrorCounts{Window: 3}),
	},
	{
		name: "GKE: too many pods have names of their own",
		change: onShop(func(s shop) {
			for range 51 {
				s.AddPod(day).Name += "-own"
			}
		}),
		want: grades{"errors:shop": "INCONCLUSIVE"},
	},
	{name: "GKE: logging is off, though components are listed", change: onShop(func(s shop) { s.cluster.LoggingService = "none" }), want: grades{"errors:shop": "INCONCLUSIVE"}},
	{
		name:   "GKE: only the system's logs are sent",
		change: onShop(func(s shop) { s.cluster.LoggingConfig.ComponentConfig.EnableComponents = []string{"SYSTEM_COMPONENTS"} }),
		want:   grades{"errors:shop": "INCONCLUSIVE", "serving:shop": "LIVE"},
		says:   texts{"errors:shop": {"--logging SYSTEM,WORKLOAD"}},
	},
	{name: "GKE: the cluster is being upgraded", change: onShop(func(s shop) { s.cluster.Status = "RECONCILING" }), want: everyShopRow("LIVE")},
	{name: "GKE: the cluster is in error", change: onShop(func(s shop) { s.cluster.Status = "ERROR" }), want: grades{"cluster:main": "RED down"}},
	{name: "GKE: the cluster's state is not known", change: onShop(func(s shop) { s.cluster.Status = "DOZING" }), want: grades{"cluster:main": "INCONCLUSIVE"}},
	{name: "GKE: the cluster is being deleted", change: onShop(func(s shop) { s.cluster.Status = "STOPPING" }), want: grades{"cluster:main": "RED down"}},
	{
		name:   "GKE: a running cluster has a condition",
		change: onShop(func(s shop) { s.cluster.Conditions = []*container.StatusCondition{{Message: "its key is disabled"}} }),
		want:   grades{"cluster:main": "WARNING degraded"},
	},
	{name: "GKE: a pool's state is not known", change: onShop(func(s shop) { s.cluster.NodePools[0].Status = "DOZING" }), want: grades{"cluster:main": "INCONCLUSIVE"}},
	{name: "GKE: a pool is in error", change: onShop(func(s shop) { s.cluster.NodePools[0].Status = "ERROR" }), want: grades{"cluster:main": "WARNING node-pool"}},
	{
		name: "GKE: the only pod restarted, and is not ready",
		change: onShop(func(s shop) {
			s.Replicas, s.Pods = 1, s.Pods[:1]
			s.Pods[0].Unready, s.Pods[0].Restarts, s.Pods[0].LastEnded = true, 1, s.w.Ago(day)
		}),
		want: grades{"pods:shop": "RED not-ready restarts"},
		then: func(w *world, file *probes.File) {
			row, _ := file.Row("pods:shop")
			for _, finding := range row.Findings {
				if finding.Code() == "restarts" && finding.Status != probes.Warning {
					w.T.Errorf("a past restart is %s", finding.Status)
				}
			}
		},
	},
	{name: "GKE: the cluster has no nodes", change: onShop(func(s shop) { s.cluster.Nodes, s.cluster.CurrentNodeCount = nil, 0 }), want: grades{"cluster:main": "RED nodes"}},
	{name: "GKE: nodes are counted, and none is listed", change: onShop(func(s shop) { s.cluster.Nodes = nil }), want: grades{"cluster:main": "INCONCLUSIVE"}},
	{
		name:   "GKE: no nodes are counted, and they cannot be listed",
		change: onShop(func(s shop) { s.cluster.CurrentNodeCount, s.w.Withheld = 0, []string{"container.nodes.list"} }),
		want:   grades{"cluster:main": "INCONCLUSIVE"},
	},
	{
		name: "GKE: no node is ready on the page that was read",
		change: onShop(func(s shop) {
			s.cluster.Nodes[0].Conditions = nil
			s.cutAfterOne("container.nodes.list")
		}),
		want: grades{"cluster:main": "WARNING nodes unread"},
	},
	{
		name: "GKE: no pod is ready on the page that was read",
		change: onShop(func(s shop) {
			s.crash(s.Pods[0])
			s.cutAfterOne("container.pods.list")
		}),
		want: grades{"pods:shop": "WARNING crash-loop unread"},
	},
	{name: "GKE: the only node has been joining for under ten minutes", change: joiningFor(570 * time.Second), want: grades{"cluster:main": "INCONCLUSIVE"}},
	{name: "GKE: the only node has been joining for ten minutes", change: joiningFor(10 * time.Minute), want: grades{"cluster:main": "RED nodes"}},
	{name: "GKE: a replica is absent", change: onShop(func(s shop) { s.Replicas = 3 }), want: grades{"serving:shop": "WARNING degraded"}},
	{name: "GKE: a paused Deployment is up to date", change: onShop(func(s shop) { s.Paused = true }), want: grades{"serving:shop": "LIVE"}},
	{
		name: "GKE: a pod crashes during a rollout that has time left",
		change: onShop(func(s shop) {
			s.Pods[0].Outdated = true
			s.crash(s.Pods[1])
		}),
		want: grades{"serving:shop": "WARNING degraded unread"},
	},
	{name: "GKE: replicas have been short for nine minutes", change: shortFor(9 * time.Minute), want: grades{"serving:shop": "LIVE"}},
	{name: "GKE: replicas have been short for ten minutes", change: shortFor(10 * time.Minute), want: grades{"serving:shop": "WARNING degraded"}},
	{
		name: "GKE: a pod of an updated StatefulSet is not ready",
		change: onShop(func(s shop) {
			s.cluster.Workloads = nil
			s.cluster.AddWorkload(sim.StatefulSet, "shop", 2).Pods[0].Unready = true
		}),
		want: grades{"serving:shop": "WARNING degraded"},
	},
	{name: "GKE: a StatefulSet rolls out", change: asStatefulSet(`{}`, 1, 1), want: grades{"serving:shop": "INCONCLUSIVE"}},
	{name: "GKE: a StatefulSet has changed, and its controller has not seen it", change: asStatefulSet(`{}`, 2, 2), want: grades{"serving:shop": "INCONCLUSIVE"}},
	{name: "GKE: a partition holds a replica back", change: asStatefulSet(`{"rollingUpdate":{"partition":1}}`, 1, 1), want: grades{"serving:shop": "WARNING traffic"}},
	{name: "GKE: an old replica waits to be deleted", change: asStatefulSet(`{"type":"OnDelete"}`, 1, 1), want: grades{"serving:shop": "WARNING traffic"}},
	{name: "GKE: no replica waits to be deleted", change: asStatefulSet(`{"type":"OnDelete"}`, 2, 1), want: grades{"serving:shop": "LIVE"}},
	{
		name:   "GKE: replicas are ready, and no pod is listed",
		change: onShop(func(s shop) { s.list("container.pods.list", "") }),
		want:   grades{"serving:shop": "INCONCLUSIVE"},
	},
	{name: "GKE: public is declared", change: onShop(func(s shop) { s.declare("cluster: main, public: false") }), want: grades{"iam:shop": "INCONCLUSIVE"}},
	{
		name: "GKE: a pool and its nodes are ailing",
		change: onShop(func(s shop) {
			s.cluster.NodePools[0].Status = "RUNNING_WITH_ERROR"
			s.cluster.Nodes[0].Conditions["DiskPressure"], s.cluster.Nodes[1].Conditions["Ready"] = "True", "Unknown"
		}),
		want: grades{"cluster:main": "WARNING node-pool node-pressure nodes"},
	},
	{
		name:   "GKE: no node is ready",
		change: onShop(func(s shop) { s.cluster.Nodes[0].Conditions, s.cluster.Nodes[1].Conditions = nil, nil }),
		want:   grades{"cluster:main": "RED nodes"},
	},
	{
		name: "GKE: Autopilot shows no pools",
		change: onShop(func(s shop) {
			s.cluster.Autopilot, s.cluster.NodePools, s.cluster.CurrentNodeCount = &container.Autopilot{Enabled: true}, nil, 0
		}),
		want: everyShopRow("LIVE"),
	},
	{
		name:   "GKE: the control plane cannot be reached",
		change: onShop(func(s shop) { s.w.Cloud.Inject(sim.OnAPI(sim.Kubernetes), sim.Disconnect()) }),
		want:   everyShopRow("INCONCLUSIVE"),
		says:   texts{"pods:shop": {"authorized networks"}},
	},
	{
		name: "GKE: the control plane cannot be reached, and health_url fails",
		change: onShop(func(s shop) {
			s.w.Cloud.Inject(sim.OnAPI(sim.Kubernetes), sim.Disconnect())
			s.w.Site.Pages["/shop"] = sim.Reply{Status: 503}
			s.declare("cluster: main, health_url: '" + s.w.Site.URL + "/shop'")
		}),
		want: grades{"serving:shop": "RED health unread"},
	},
	{
		name: "GKE: the cluster's CA did not sign the control plane's certificate",
		change: onShop(func(s shop) {
			other := sim.Start()
			s.w.T.Cleanup(other.Close)
			s.cluster.MasterAuth = &container.MasterAuth{ClusterCaCertificate: base64.StdEncoding.EncodeToString(other.CAPEM())}
			s.w.Vars["SSL_CERT_FILE"] = s.w.Write("ca.pem", string(s.w.Cloud.CAPEM())) // the machine's trust does not count
		}),
		want: everyShopRow("INCONCLUSIVE"),
		then: noTokenToCluster,
	},
	{
		name: "GKE: only the DNS endpoint is open",
		change: onShop(func(s shop) {
			s.useDNS(s.cluster.Host)
			s.cluster.MasterAuth = &container.MasterAuth{}
			s.w.Vars["SSL_CERT_FILE"] = s.w.Write("ca.pem", string(s.w.Cloud.CAPEM()))
		}),
		want: everyShopRow("LIVE"),
	},
	{name: "GKE: the DNS endpoint is not trusted", change: onShop(func(s shop) { s.useDNS(s.cluster.Host) }), want: everyShopRow("INCONCLUSIVE"), then: noTokenToCluster},
	{name: "GKE: the node account is an editor, but hidden", change: onShop(func(s shop) { s.makeEditor(s.nodeAccount()) }), want: grades{"iam:shop": "LIVE"}},
	{
		name: "GKE: a pod runs in a pool without Workload Identity",
		change: onShop(func(s shop) {
			s.makeEditor(s.nodeAccount())
			s.cluster.NodePools = append(s.cluster.NodePools, &container.NodePool{Name: "old", Status: "RUNNING", Config: &container.NodeConfig{ServiceAccount: "default"}})
			s.cluster.Nodes[1].Pool, s.Pods[1].Node = "old", s.cluster.Nodes[1].Name
		}),
		want: grades{"iam:shop": "WARNING editor"},
	},
	{
		name: "GKE: the linked account is an editor",
		change: onShop(func(s shop) {
			s.cluster.Linked["shop"] = "shop@acme-prod.iam.gserviceaccount.com"
			s.makeEditor("serviceAccount:" + s.cluster.Linked["shop"])
		}),
		want: grades{"iam:shop": "WARNING editor"},
	},
	{
		name: "GKE: the Kubernetes account itself is an editor",
		change: onShop(func(s shop) {
			s.makeEditor("principal://iam.googleapis.com/projects/" + s.w.Number + "/locations/global/workloadIdentityPools/acme-prod.svc.id.goog/subject/ns/default/sa/shop")
		}),
		want: grades{"iam:shop": "WARNING editor"},
	},
	{
		name:   "GKE: the running digest has the commit's tag",
		change: shopInRepo(func(r repo, s shop) { r.Images[s.Image] = []string{"latest", r.commit("api/main.go", 3*day)} }),
		want:   grades{"currency:shop": "LIVE"},
	},
	{
		name: "GKE: one pod pulled the tag before it moved",
		change: shopInRepo(func(r repo, s shop) {
			s.Pods[1].Image += "01d"
			r.Images[s.Pods[1].Image] = []string{r.run(0, "rev-parse", "HEAD")}
			r.Images[s.Image] = []string{"latest", r.commit("api/main.go", 3*day)}
		}),
		want: grades{"currency:shop": "WARNING behind"},
	},
	{
		name: "GKE: a running pool cannot grow",
		change: onShop(func(s shop) {
			s.cluster.NodePools[0].Conditions = []*container.StatusCondition{{CanonicalCode: "RESOURCE_EXHAUSTED", Message: "out of quota"}}
		}),
		want: grades{"cluster:main": "WARNING node-pool"},
		says: texts{"cluster:main": {"out of quota"}},
	},
	{
		name:   "GKE: the only pod is new and pending",
		change: onShop(func(s shop) { s.Replicas, s.Pods = 1, nil; s.AddPod(time.Minute).Unscheduled = true }),
		want:   grades{"serving:shop": "RED not-ready", "pods:shop": "RED pending"},
	},
	{
		name: "GKE: a StatefulSet grows one pod at a time",
		change: onShop(func(s shop) {
			s.cluster.Workloads = nil
			set := s.cluster.AddWorkload(sim.StatefulSet, "shop", 2)
			set.Replicas, set.AddPod(time.Minute).Unready = 5, true
		}),
		want: everyShopRow("LIVE"),
	},
	{
		name:   "GKE: an exclusion drops the load balancer's warnings",
		change: onShop(func(s shop) { s.w.Exclude("severity<ERROR") }),
		want:   grades{"edge:/": "INCONCLUSIVE", "errors:shop": "LIVE"},
	},
	{
		name:   "GKE: an exclusion drops the load balancer's successes",
		change: onShop(func(s shop) { s.w.Exclude(`resource.type="http_load_balancer" AND httpRequest.status<500`) }),
		want:   grades{"edge:/": "LIVE"},
	},
	{
		name: "GKE: the load balancer's log is dropped, beside Cloud Run",
		change: onShop(func(s shop) {
			s.declare("cluster: main}, {name: api")
			s.w.Exclude(`resource.type="http_load_balancer"`)
		}),
		want: grades{"edge:/": "INCONCLUSIVE"},
	},
	{
		name: "GKE: health_url leads to a login page",
		change: onShop(func(s shop) {
			s.w.Site.Pages["/shop"] = sim.Reply{Status: 302}
			s.declare("cluster: main, health_url: '" + s.w.Site.URL + "/shop'")
		}),
		want: grades{"serving:shop": "LIVE"},
		says: texts{"serving:shop": {"health not seen", "redirects (302)"}},
	},
}
