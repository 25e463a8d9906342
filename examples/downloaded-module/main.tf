# upstream/ stands for the publisher's repository. To try this, commit it to a
# new git repository, tag it v1, and put its path here.
module "platform" {
  source = "git::file:///srv/platform?ref=v1"
}
