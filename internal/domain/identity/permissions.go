package identity

import "slices"

// Permission is the right to run a group of operations. The table identity.role_permissions says which roles hold each.
type Permission string

// The permissions.
const (
	ReadCustomers   Permission = "customers.read"
	ReadCalls       Permission = "calls.read"
	ReadBilling     Permission = "billing.read"
	ReadSetup       Permission = "setup.read"
	ReadCosts       Permission = "costs.read"
	ReadAudit       Permission = "audit.read"
	ReadCarrier     Permission = "carrier.read"
	ManageResellers Permission = "resellers.manage"
	ManagePrices    Permission = "prices.manage"
	ManageSettings  Permission = "settings.manage"
	ManagePlans     Permission = "plans.manage"
	ManageCustomers Permission = "customers.manage"
	ManageNumbers   Permission = "numbers.manage"
	RequestPorts    Permission = "ports.request"
	ManageBlocks    Permission = "blocks.manage"
	ManageCalls     Permission = "calls.manage"
	SendCalls       Permission = "calls.send"
	ControlCalls    Permission = "calls.control"
	RecordMoney     Permission = "money.record"
	AdjustMoney     Permission = "money.adjust"
	CloseMonths     Permission = "months.close"
	ManageUsers     Permission = "users.manage"
	ActAsUsers      Permission = "users.act_as"
	ManageWebhooks  Permission = "webhooks.manage"

	// Anyone is what an operation needs if every user may run it, on what is their own.
	Anyone Permission = ""
)

var (
	reading = []Permission{ReadCustomers, ReadCalls, ReadBilling, ReadSetup, ReadCosts, ReadAudit, ReadCarrier}
	// AllPermissions lists every permission.
	AllPermissions = slices.Concat(reading, []Permission{
		ManageResellers, ManagePrices, ManageSettings, ManagePlans, ManageCustomers, ManageNumbers, RequestPorts, ManageBlocks, ManageCalls, SendCalls, ControlCalls,
		RecordMoney, AdjustMoney, CloseMonths, ManageUsers, ActAsUsers, ManageWebhooks,
	})
	whileSuspended = slices.Concat(reading, []Permission{RecordMoney})
)

// common returns the permissions that are also among the names.
func common(permissions []Permission, names []string) []Permission {
	return slices.DeleteFunc(slices.Clone(permissions), func(p Permission) bool { return !slices.Contains(names, string(p)) })
}
