variable "region" {}

module "db" {
  source     = "../modules/db"
  depends_on = [local.fluxstack_ready_first]
}
