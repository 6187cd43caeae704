variable "domain" {
  type = string
}

variable "database_size" {
  type    = string
  default = "small"
}

module "database" {
  source = "./modules/database"
  size   = var.database_size
}

# The name is published only once the shop is ready.
resource "terraform_data" "dns_record" {
  input      = "shop.${var.domain}"
  depends_on = [local.fluxstack_ready_manifests_shop]
}

output "database_host" {
  value = module.database.host
}
