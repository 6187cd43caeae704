package tffolder_test

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
)

type tree = map[string]string

func readIn(dir string) (*tffolder.Folder, error) {
	return tffolder.Read(dir, "infra", filepath.Join(dir, "infra", "build"))
}

func read(t *testing.T, files tree) *tffolder.Folder {
	t.Helper()
	folder, err := readIn(testkit.Dir(t, files))
	testkit.OK(t, err)
	return folder
}

func names(folder *tffolder.Folder) []string { return slices.Sorted(maps.Keys(folder.Files)) }

func TestAFolderIsCopiedButForStateAndTerraformsOwnFiles(t *testing.T) {
	dir := testkit.Dir(t, tree{
		"infra/main.tf": "", "infra/a.auto.tfvars": "", "infra/bin/run.sh": "", "other.txt": "",
		"infra/.git/HEAD": "", "infra/.terraform/x": "", "infra/terraform.tfstate": "", "infra/terraform.tfstate.backup": "",
		"infra/terraform.tfstate.d/a/b": "", "infra/.terraform.lock.hcl": "", "infra/build/stacks/a.tf": "",
	})
	testkit.OK(t, os.Chmod(filepath.Join(dir, "infra/bin/run.sh"), 0o755))
	for link, target := range (tree{"infra/loop": ".", "infra/.#main.tf": "gone", "infra/linked.txt": "../other.txt"}) {
		testkit.OK(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	folder, err := readIn(dir)
	testkit.OK(t, err)
	testkit.Equal(t, names(folder), []string{"a.auto.tfvars", "bin/run.sh", "linked.txt", "main.tf"})
	testkit.Equal(t, folder.Files["bin/run.sh"].Permissions(), 0o755)
	testkit.Equal(t, folder.Files["a.auto.tfvars"].Permissions(), 0o600)
}

func TestTheCopyOfAFileInAPrivateFolderIsPrivate(t *testing.T) {
	dir := testkit.Dir(t, tree{
		"infra/main.tf": `locals { a = file("../vault/deep/key") }`, "infra/keys/run.sh": "", "vault/deep/key": "", "vault/b": "",
	})
	for name, mode := range map[string]os.FileMode{
		".": 0o700, "infra": 0o755, "infra/main.tf": 0o644, "infra/keys": 0o750, "infra/keys/run.sh": 0o755,
		"vault": 0o700, "vault/deep/key": 0o644, "vault/b": 0o644,
	} {
		testkit.OK(t, os.Chmod(filepath.Join(dir, name), mode))
	}
	testkit.OK(t, os.Symlink("../vault/b", filepath.Join(dir, "infra/linked")))
	folder, err := readIn(dir)
	testkit.OK(t, err)
	for name, want := range map[string]os.FileMode{
		"main.tf": 0o644, "keys/run.sh": 0o750, "fluxstack/up1/vault/deep/key": 0o600, "linked": 0o600,
	} {
		testkit.Equal(t, folder.Files[name].Permissions(), want)
	}
}

func TestFilesAboveAModuleComeAlong(t *testing.T) {
	folder := read(t, tree{
		"infra/main.tf": `locals {
  a = file("${path.module}/../shared/a.txt")
  b = templatefile("../shared/b.txt", {})
  c = file("${path.root}/../env/cluster-${var.name}.yaml")
  d = fileset("${path.module}/../policies/", "*")
  e = "../unread.txt $${path.module}/../unread.txt"
  # f = file("${path.module}/../unread.txt")
}
module "m" { source = "./m" }`,
		"infra/m/main.tf.json": `{"locals": {
  "a": "${file(\"${path.module}/../../shared/a.txt\")} ${file(\"../shared/b.txt\")}"}}`,
		"shared/a.txt": "", "shared/b.txt": "", "shared/c.txt": "", "env/cluster-a.yaml": "",
		"policies/p": "", "unread.txt": "",
	})
	testkit.Equal(t, names(folder), []string{
		"fluxstack/up1/env/cluster-a.yaml", "fluxstack/up1/policies/p", "fluxstack/up1/shared/a.txt",
		"fluxstack/up1/shared/b.txt", "m/main.tf.json", "main.tf",
	})
	testkit.Contains(t, string(folder.Files["main.tf"].Content),
		`"${path.module}/fluxstack/up1/shared/a.txt"`, `templatefile("fluxstack/up1/shared/b.txt"`,
		`"${path.root}/fluxstack/up1/env/cluster-${var.name}.yaml"`, `"${path.module}/fluxstack/up1/policies/"`,
		`"../unread.txt $${path.module}/../unread.txt"`)
	testkit.Contains(t, string(folder.Files["m/main.tf.json"].Content),
		`${path.module}/../fluxstack/up1/shared/a.txt\"`, `file(\"fluxstack/up1/shared/b.txt\")`)
}

func TestEveryModuleSourceLeadsToItsCopy(t *testing.T) {
	random := testkit.Random()
	places := []string{"p/infra/a", "p/infra/a/b", "p/modules/a", "p/modules/b", "p", "shared/a", "shared", "p/infra-old"}
	source := regexp.MustCompile(`source = "(\.\.?/.*)"`)
	for range 30 {
		random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
		chain, files := append([]string{"p/infra"}, places[:4]...), tree{}
		for i, dir := range chain {
			files[dir+"/main.tf"] = "# " + dir + "\n"
			if i+1 < len(chain) {
				way, _ := filepath.Rel(dir, chain[i+1])
				files[dir+"/main.tf"] += fmt.Sprintf(`module "next" { source = "./%s" }`, way)
			}
		}
		folder, err := readIn(filepath.Join(testkit.Dir(t, files), "p"))
		testkit.OK(t, err)
		place := "."
		for _, dir := range chain {
			text := string(folder.Files[path.Join(place, "main.tf")].Content)
			if !strings.HasPrefix(text, "# "+dir+"\n") {
				t.Fatalf("in %v, %s holds %q in place of %s", chain, place, text, dir)
			}
			if match := source.FindStringSubmatch(text); match != nil {
				place = path.Join(place, match[1])
			}
		}
	}
}

func TestRequiredProvidersLeaveTheCopyAndEveryLineStaysPut(t *testing.T) {
	const text = `terraform {
  required_version = ">= 1"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
    old = "1.0"
  }
}
variable "last" {}
`
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n")} {
		folder := read(t, tree{"infra/main.tf": saved})
		testkit.Equal(t, fmt.Sprint(folder.Required["aws"].Requirement, folder.Required["old"].Requirement),
			"{hashicorp/aws ~> 6.0} {hashicorp/old 1.0}")
		again := read(t, tree{"infra/main.tf": string(folder.Files["main.tf"].Content)})
		testkit.Equal(t, len(again.Required), 0)
		testkit.Equal(t, again.Blocks["var.last"].Line, 8)
	}
}

func TestFaultsAreReportedWithTheirFileAndLine(t *testing.T) {
	for want, files := range map[string]tree{
		"infra: no such file":                  {"other": ""},
		"infra is a file":                      {"infra": ""},
		"infra holds no .tf":                   {"infra/README.md": ""},
		"infra/a.tf:2: Invalid expression":     {"infra/a.tf": "locals {\n a = \n}"},
		"infra/a.tf.json:1: Trailing comma":    {"infra/a.tf.json": `{"locals": {},}`},
		"infra/a.tf:1: Missing name":           {"infra/a.tf": `resource "a_b" {}`},
		"infra/a.tf: ends its lines with CR":   {"infra/a.tf": "locals {\r}\r"},
		"infra/a.tf: is not UTF-8":             {"infra/a.tf": "\xff\xfel\x00"},
		"infra/a.tf:2: each stack has a state": {"infra/a.tf": "terraform {\n backend \"s3\" {}\n}"},
		"infra/a.tf:1: read ../gone: no such":  {"infra/a.tf": `module "m" { source = "../gone" }`},
		"m/a.tf:1: the module in infra would": {
			"infra/a.tf": `module "m" { source = "../m" }`, "m/a.tf": `module "n" { source = "../infra" }`,
		},
		"b.tf:1: var.a is also declared at inf": {"infra/a.tf": `variable "a" {}`, "infra/b.tf": `variable "a" {}`},
		"infra/cdk.tf.json: a stack's folder":   {"infra/cdk.tf.json": "{}"},
		"a.tf:1: ../a.tfstate is never copied":  {"infra/a.tf": `locals { a = file("../a.tfstate") }`},
		"infra/.terraform.lock.hcl:1":           {"infra/a.tf": "", "infra/.terraform.lock.hcl": "provider {"},
	} {
		_, err := readIn(testkit.Dir(t, files))
		testkit.Refused(t, err, want)
	}
}

func TestAFolderPastTheLimitIsRefusedBeforeItIsRead(t *testing.T) {
	dir := testkit.Dir(t, tree{"infra/a.tf": "", "infra/disk.img": ""})
	testkit.OK(t, os.Truncate(filepath.Join(dir, "infra/disk.img"), 1<<32))
	_, err := readIn(dir)
	testkit.Refused(t, err, "at infra/disk.img", "past the limit")
}

func faults(folder *tffolder.Folder, references []tffolder.Reference) (found []string) {
	known := map[string]bool{}
	for address := range folder.Blocks {
		known[address] = true
	}
	for _, r := range references {
		if fault := folder.Fault(r, known); fault != "" {
			found = append(found, fault)
		}
	}
	return found
}

func TestNamesThatNeedNoBlockAreNoFaults(t *testing.T) {
	folder := read(t, tree{
		"infra/m/main.tf": `output "host" { value = 1 }`,
		"infra/a.tf": `variable "a" { type = map(object({ a = string })) }
resource "a_b" "c" {
  for_each = { for key, item in var.a : key => item.a }
  name     = "${each.key} ${path.module} ${terraform.workspace} ${try(module.m.gone, 1)} ${module.many.one.host}"
  dynamic "ingress_rule" {
    for_each = resource.a_b.d
    iterator = my_rule
    content { port = my_rule.value }
  }
  dynamic "tag_set" {
    for_each = []
    content { port = tag_set.value }
  }
  lifecycle { ignore_changes = [tags_all.name] }
  provisioner "local-exec" {
    when    = destroy
    command = self.id
  }
}
module "m" { source = "./m" }
module "many" {
  source   = "./m"
  for_each = var.a
}
moved {
  from = a_b.old
  to   = a_b.c
}
check "up" {
  data "http" "site" {}
  assert { condition = data.http.site.status_code == 200 }
}`,
		"infra/b.tf.json": `{"resource": {"a_b": {"d": {"//": "a note", "depends_on": ["module.m"],
  "dynamic": {"tag_set": {"for_each": [], "content": {"a": "${tag_set.key}"}}},
  "outer": {"dynamic": [{"inner_set": {"content": {"a": "${inner_set.key}"}}}]}}}}}`,
		"infra/a_override.tf": `variable "a" { default = {} }`,
	})
	testkit.Equal(t, faults(folder, folder.References()), nil)
}

func TestAWrongReferenceGetsTheNearestRightOne(t *testing.T) {
	folder := read(t, tree{
		"infra/m/main.tf": `output "host" { value = 1 }`,
		"infra/a.tf": "variable \"region\" {}\nlocals { zone = 1 }\nresource \"aws_db\" \"main\" {}\ndata \"http\" \"ip\" {}\n" +
			"module \"db\" { source = \"./m\" }\nmodule \"far\" { source = \"acme/db/aws\" }",
	})
	for source, want := range (tree{
		"var.regoin":              "the stack has no var.regoin; did you mean var.region?",
		"var.other":               "the stack has no var.other",
		"upper(local.zoen)":       "the stack has no local.zoen; did you mean local.zone?",
		"aws_bd.main.id":          "the stack has no resource aws_bd.main; did you mean aws_db.main?",
		`"${data.http.pi.body}/"`: "the stack has no data.http.pi; did you mean data.http.ip?",
		"module.bd.host":          "the stack has no module.bd; did you mean module.db?",
		"module.db.hots":          "module.db has no output hots; did you mean host?",
		"module.far.anything":     "",
	}) {
		parsed, err := tffolder.ParseExpression(source, problem.Position{})
		testkit.OK(t, err)
		testkit.Equal(t, strings.Join(faults(folder, parsed.References), "\n"), want)
	}
}

func TestAModulesOutputLeadsOnlyToTheInputsThatFeedIt(t *testing.T) {
	folder := read(t, tree{
		"infra/inner/main.tf": "variable \"x\" {}\nresource \"a_b\" \"c\" { x = var.x }\noutput \"x\" { value = a_b.c.id }",
		"infra/outer/main.tf": "module \"inner\" {\n source = \"../inner\"\n x = var.a\n}\n" +
			"output \"a\" { value = module.inner.x }\noutput \"b\" { value = var.b }",
		"infra/main.tf.json": `{"module": {"m": {
  "source": "./outer", "a": "${local.a}", "b": "${local.b}", "depends_on": ["local.all"]}}}`,
	})
	for template, want := range (tree{
		"${module.m.a}": "module.m local.all local.a", "${module.m.b}": "module.m local.all local.b",
		"${module.m}": "module.m local.all local.a local.b",
	}) {
		var reached []string
		folder.Walk(tffolder.InTemplate(template), func(r tffolder.Reference, _ []*tffolder.Block) bool {
			if !r.IsProvider() {
				reached = append(reached, r.Address)
			}
			return true
		})
		testkit.Equal(t, strings.Join(reached, " "), want)
	}
}

func TestTheFoldersPinsReachAStacksLockFile(t *testing.T) {
	entry := func(name, version string) string {
		return fmt.Sprintf("provider \"registry.terraform.io/%s\" {\n  version = %q\n}\n", name, version)
	}
	folder := read(t, tree{"infra/a.tf": "", "infra/.terraform.lock.hcl": entry("a/a", "1.0.0") + entry("b/b", "1.0.0") +
		entry("fluxstack/fluxstack", "0.0.1")})
	fresh, _ := folder.Pin(nil, false)
	testkit.Equal(t, string(fresh), entry("a/a", "1.0.0")+"\n"+entry("b/b", "1.0.0")+"\n")
	pinned, changed := folder.Pin([]byte(entry("a/a", "2.0.0")+entry("c/c", "3.0.0")+"\n/* a note */\n"), true)
	testkit.Equal(t, changed, true)
	testkit.Equal(t, string(pinned), entry("a/a", "1.0.0")+"\n"+entry("c/c", "3.0.0")+"\n/* a note */\n")
	_, changed = folder.Pin(pinned, true)
	testkit.Equal(t, changed, false)
}
