variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}

module "db" {
  source = "../modules/db"
}

module "eks" {
  source = "terraform-aws-modules/eks/aws"
}

resource "aws_iam_role" "shop" {}
