variable "size" {
  type = string
}

resource "terraform_data" "server" {
  input = "${var.size}.db.example.com"
}

output "host" {
  value = terraform_data.server.output
}
